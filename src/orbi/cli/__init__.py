"""The commands, without logic."""
