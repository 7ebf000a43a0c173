"""Simulations of what the suggestions and the order of the queue save an annotator."""
