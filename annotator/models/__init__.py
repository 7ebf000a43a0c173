from annotator.models.documents import AnnotationSet, Document, Edit, LinkSet, SuggestionSet
from annotator.models.doubts import Doubt
from annotator.models.jobs import Job, Worker
from annotator.models.projects import Membership, ModelVersion, Project, Role
from annotator.models.terms import TermList

__all__ = [
    "AnnotationSet",
    "Document",
    "Doubt",
    "Edit",
    "Job",
    "LinkSet",
    "Membership",
    "ModelVersion",
    "Project",
    "Role",
    "SuggestionSet",
    "TermList",
    "Worker",
]
