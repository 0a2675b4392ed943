"""Keeping the mirror true to the files, and the one way to change both."""
