"""The tool registry, and the tools that need no body."""
