"""Span models on CRFsuite: NTNU's three systems, and `classic`."""
