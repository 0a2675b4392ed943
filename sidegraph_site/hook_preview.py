"""What the tool hook would say, by the hook's own code, for the page that tries seeds."""

from memory.store.encoding import Json
from sidegraph_site.clients.hooks import message, tool_use
from sidegraph_site.clients.hooks.conversation import Conversation
from sidegraph_site.clients.hooks.shelf import Shelf
from sidegraph_site.clients.hooks.source import Source
from sidegraph_site.clients.hooks.touches import Touch


class _GivenCards(Shelf):
    """Cards that were made a moment ago, and are on no disk."""

    def __init__(self, root: str, cards: dict[str, Json]) -> None:
        self._root, self._cards = root, cards
        self.is_new, self.index = True, {"decided": []}

    def card(self, path: str) -> Json | None:
        return self._cards.get(path)

    def source(self, path: str) -> Source:
        return Source(f"{self._root}/{path}")

    def check_arrivals(self, path: str) -> None:
        """The anchors have just been followed."""


def on_reading(root: str, path: str, lines: list[tuple[int, int]] | None, cards: dict[str, Json]) -> str:
    """To an agent that has been told nothing yet, as it reads these lines, or else the whole file."""
    found = tool_use.Found(_GivenCards(root, cards), [Touch(path, lines=lines)], set(), is_done=False)
    news = message.news(Conversation({}, ""), found.wanted, found.nearby)
    return message.Message(message.opening(found.about), *news, tool_use.CAP).text
