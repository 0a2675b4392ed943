"""A repository's health at one moment."""
