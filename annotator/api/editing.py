"""What annotating and reviewing send and get alike."""

from typing import Annotated

import msgspec
from rest_framework.response import Response

from annotator.api import states
from annotator.api.protocol import failure
from annotator.models import AnnotationSet, Document
from mlcore.edits import Operation


class EditBatch(msgspec.Struct, forbid_unknown_fields=True):
    # A colon marks the server's own batches in the log.
    batch: Annotated[str, msgspec.Meta(min_length=1, max_length=64, pattern=r"^[^\x00:]*\Z")]
    base_revision: int
    operations: list[Operation]


class Finish(msgspec.Struct, forbid_unknown_fields=True):
    revision: int
    replace_gold: bool = False


def saved(document: Document, edited: AnnotationSet, stale: bool) -> Response:
    unseen = states.saved(edited) if stale else {}
    return Response({"revision": edited.revision, "status": document.status, **unseen})


def conflict(edited: AnnotationSet, error: Exception, ids: list[str]) -> Response:
    return failure(409, "conflict", error, conflicts=ids, **states.saved(edited))
