"""The conversation, the agent loop and the history."""
