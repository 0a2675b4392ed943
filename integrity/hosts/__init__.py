"""Connecting agent hosts: their MCP entry, hooks and instructions. No Django."""
