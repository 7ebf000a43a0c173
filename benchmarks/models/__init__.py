"""How accurate and how fast the models are."""
