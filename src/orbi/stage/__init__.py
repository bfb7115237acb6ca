"""What runs beside the hardware: audio in, the mixer and the limits."""
