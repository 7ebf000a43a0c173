from django.db import models

from annotator.models.projects import Project


class TermList(models.Model):
    """A project's known phrases. Kept apart, since it can be long."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)
    # A term on each line, then a tab and its type, if it has one.
    terms = models.TextField(blank=True)
    # The typed terms, ready to search: see mlcore.suggesting.known_phrases.
    index = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"terms of {self.project}"
