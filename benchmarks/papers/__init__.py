"""The two papers' tables, row by row."""
