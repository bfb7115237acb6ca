"""Stand-ins for the outside world. They run only when asked for by name."""
