"""Reaching the web on a model's behalf."""
