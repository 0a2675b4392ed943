"""The optional embedding model. No Django."""
