"""The versioned API. The MCP server calls it in its own process; a browser session can call it over HTTP."""
