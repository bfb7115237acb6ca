"""Trains an adapter that teaches a small model the compact dialect. PyTorch is an extra."""
