"""Span models."""
