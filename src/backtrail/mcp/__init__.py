"""The MCP server: read-only tools that answer with the command line's text."""
