"""C++: the rules for C, with members and overloads."""

from memory.graph.languages import c
from memory.graph.symbols import SELF

LANGUAGE = c.LANGUAGE._replace(receivers={"this": SELF}, implicit_self=True)
