"""The demo project: short model-labelled paragraphs that ship with the app."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from annotator.models import Project, Role
from annotator.services import importing, projects, training
from annotator.services.access import Member
from mlcore.formats import read_corpus
from mlcore.schema_templates import TEMPLATES

NAME = "Demo (model-labelled)"
GUIDELINES = """\
These paragraphs were written for Glossator, and their gold is **model-labelled**. It shows how the
tool works and is no reference data.

- **Material**: a substance, an object, a device or data, such as *graphene*.
- **Process**: a method or something that happens, such as *laser ablation*.
- **Task**: a goal or an application, such as *water purification*.
- **Hyponym-of** points from the specific to the general: *copper* is a *metal*.
- **Synonym-of** joins two names for one thing, such as a phrase and its abbreviation.
"""


@transaction.atomic
def open_demo(user: User) -> Project:
    """Create the demo unless it is there, and start its first training."""
    if project := projects.find(NAME):
        return project
    folder = Path(__file__).resolve().parent.parent / "demo"
    project = projects.create(NAME, user, TEMPLATES["scienceie"].schema, GUIDELINES)
    importing.import_corpus(
        project, read_corpus([folder / "to-try", folder / "labelled"]), gold=True
    )
    training.request_training(Member(user, project, Role.ADMIN))
    return project
