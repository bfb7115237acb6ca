"""The model catalogue, its downloads and its one-time conversions."""
