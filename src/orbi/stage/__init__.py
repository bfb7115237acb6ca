"""What runs beside the hardware: audio in, the mixer, motion and the limits."""
