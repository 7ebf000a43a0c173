"""Annotation types, file formats and models. Nothing here needs Django or Celery."""
