"""Finding the job, file, type or revision that an address names, among those a member may see."""

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404
from django.utils.text import slugify

from annotator.models import AnnotationSet, Document, Job, ModelVersion, Project
from annotator.services import history, model_files, preannotating, schemas
from annotator.services.access import Member

_REVIEWERS = ("export", "bulk", "agreement", "consistency")
_ADMINS = (*_REVIEWERS, "preview", "import", "train", "preannotate", "load", "audit", "rename")


def jobs_for(member: Member) -> QuerySet[Job]:
    """Those of the kinds that the member can start, and so may follow and cancel."""
    kinds = _ADMINS if member.is_admin else _REVIEWERS if member.can_review else ()
    return member.project.jobs.filter(kind__in=kinds).exclude(preannotating.HELPERS)


def exported_file(member: Member, job_id: int) -> FileResponse:
    job = get_object_or_404(jobs_for(member), pk=job_id, kind=Job.Kind.EXPORT, state=Job.State.DONE)
    return _attachment(job.result["file"], job.result["name"])


def listing_file(member: Member, job_id: int) -> FileResponse:
    """All of a job's problems or losses, of which its result holds the first."""
    job = get_object_or_404(jobs_for(member), pk=job_id)
    if not job.result.get("listing"):
        raise Http404
    name = "left-out.txt" if job.kind == Job.Kind.EXPORT else "problems.txt"
    return _attachment(job.result["listing"], name)


def model_file(version: ModelVersion) -> FileResponse:
    stem = slugify(version.project.name[:50], allow_unicode=True) or "model"
    name = f"{stem}-version-{version.number}.zip"
    return FileResponse(model_files.zipped(version), as_attachment=True, filename=name)


def type_named(project: Project, section: str, name: str) -> schemas.Type:
    types = getattr(project.schema, section) if section in schemas.SECTIONS.values() else ()
    found: schemas.Type | None = next((one for one in types if one.name == name), None)
    if found is None:
        raise Http404
    return found


def set_at(
    member: Member, document: Document, set_id: int, revision: int | None
) -> tuple[AnnotationSet, int]:
    """The set, and that revision of it or, for None, its latest."""
    annotations = get_object_or_404(history.sets_for(member, document), pk=set_id)
    revision = annotations.revision if revision is None else revision
    if not annotations.first_revision <= revision <= annotations.revision:
        raise Http404
    return annotations, revision


def _attachment(stored: str, name: str) -> FileResponse:
    try:
        return FileResponse(default_storage.open(stored), as_attachment=True, filename=name)
    except FileNotFoundError as error:
        raise Http404 from error
