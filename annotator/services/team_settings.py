"""Changing how many people annotate each document, and how their work is reviewed."""

from collections.abc import Mapping

from annotator.models import Document, Project
from annotator.services import bulk
from annotator.services.access import Member


def change(member: Member, values: Mapping[str, int]) -> str:
    """Gives what that did to the documents that are under way, if anything."""
    project = member.project
    moved = any(values[name] != getattr(project, name) for name in ("annotators", "sample_percent"))
    Project.objects.filter(pk=project.pk).update(**values)
    project.refresh_from_db()
    statuses = [Document.Status.STARTED, Document.Status.REVIEW]
    under_way = project.documents.filter(status__in=statuses).values_list("pk", flat=True)
    return bulk.request(member, "settle", ids).summary if moved and (ids := list(under_way)) else ""
