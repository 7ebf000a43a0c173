"""What can be chosen about a model. Nothing here imports torch or spaCy."""
