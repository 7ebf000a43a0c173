"""What the span, relation and encoder networks share. Nothing here imports spaCy."""
