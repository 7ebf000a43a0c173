"""Starting a training, and following it."""

from typing import Annotated, Any, cast

import msgspec
from django.contrib.auth.models import User
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.protocol import body_of, failure
from annotator.models import Job, Project, Role
from annotator.services import access, training, unchanged
from mlcore.formats.terms import clean_terms
from mlcore.presets import DEFAULT_PRESET
from mlcore.systems import Advanced

_JOB_FIELDS = ("state", "progress", "stage", "seconds_left", "curves", "result", "error")


class Order(msgspec.Struct, forbid_unknown_fields=True):
    preset: str = DEFAULT_PRESET
    advanced: Advanced = Advanced()
    encoder: Annotated[str, msgspec.Meta(max_length=500, pattern=r"^[^\x00]*\Z")] | None = None
    terms: list[str] | None = None
    force: bool = False


@api_view(["GET", "POST"])
def train(request: Request, project_id: int) -> Response:
    member = access.member_of(cast(User, request.user), project_id, Role.ADMIN)
    if request.method == "GET":
        return Response(_state(member.project))
    order = body_of(request, Order)
    terms = None if order.terms is None else dict.fromkeys(clean_terms(order.terms), "")
    try:
        training.request_training(
            member, order.preset, order.advanced, order.encoder, terms, order.force
        )
    except training.BusyError as error:
        return failure(409, "busy", error)
    except unchanged.UnchangedError as error:
        return failure(409, "unchanged", error)
    return Response(_state(member.project), 202)


def _state(project: Project) -> dict[str, Any]:
    job = project.jobs.filter(kind=Job.Kind.TRAIN).order_by("pk").last()
    live = project.active_model
    return {
        "job": job and {key: getattr(job, key) for key in _JOB_FIELDS},
        "live": live and {"version": live.number, "manifest": live.manifest},
    }
