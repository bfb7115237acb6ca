"""The memory log and its index."""
