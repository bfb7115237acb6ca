"""A model's text to spoken clauses."""
