"""What runs before or without Django: the launcher and the MCP server."""
