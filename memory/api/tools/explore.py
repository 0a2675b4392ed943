"""Tools that look around the code."""
