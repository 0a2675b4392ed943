"""Exports for people to read."""
