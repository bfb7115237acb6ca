"""What the packages know of each other: Protocols, messages and events."""
