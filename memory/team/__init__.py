"""The team site as one more git peer: its clones, what it fetches, and what it publishes."""
