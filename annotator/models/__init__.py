from annotator.models.documents import AnnotationSet, Document, Edit, LinkSet, SuggestionSet
from annotator.models.doubts import Doubt
from annotator.models.jobs import Job, Worker
from annotator.models.projects import Membership, ModelVersion, Project, Role
from annotator.models.search import Fix, Mention, TypeCount
from annotator.models.teams import Assignment, Comment, Invitation, Step, WorkDay
from annotator.models.terms import TermList
from annotator.models.tokens import Token

__all__ = [
    "AnnotationSet",
    "Assignment",
    "Comment",
    "Document",
    "Doubt",
    "Edit",
    "Fix",
    "Invitation",
    "Job",
    "LinkSet",
    "Membership",
    "Mention",
    "ModelVersion",
    "Project",
    "Role",
    "Step",
    "SuggestionSet",
    "TermList",
    "Token",
    "TypeCount",
    "WorkDay",
    "Worker",
]
