"""The Django app: projects, documents, annotation sets, jobs and model versions."""
