"""The memory log, its index, recall, forgetting and consolidation."""
