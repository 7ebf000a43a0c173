from annotator.models.documents import AnnotationSet, Document, Edit, SuggestionSet
from annotator.models.jobs import Job, Worker
from annotator.models.projects import Membership, ModelVersion, Project, Role, TermList

__all__ = [
    "AnnotationSet",
    "Document",
    "Edit",
    "Job",
    "Membership",
    "ModelVersion",
    "Project",
    "Role",
    "SuggestionSet",
    "TermList",
    "Worker",
]
