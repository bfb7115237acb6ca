"""Language models, and how to talk to them."""
