"""Predictions against gold: scores, their intervals, and errors on either side."""
