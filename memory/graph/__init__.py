"""Source files to symbols and edges, and following a symbol through changes. No Django."""
