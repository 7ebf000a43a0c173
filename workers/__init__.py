"""The Celery app and what its workers run."""
