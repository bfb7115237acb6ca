"""The persona loader, and the shipped characters."""
