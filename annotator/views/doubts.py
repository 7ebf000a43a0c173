"""The list of likely mistakes in the gold."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.models import Document, Job, Role
from annotator.services import access, doubts, training
from annotator.views.excerpts import excerpt
from annotator.views.jobs import recent_jobs
from annotator.views.pages import Request, project_page
from mlcore import documents as plain
from mlcore.errors import UserError

_PAGE_SIZE = 50
# The model's error, as the gold's.
_TITLES = {
    "spurious": "Not marked",
    "missed": "Stray mark",
    "boundary": "Wrong boundary",
    "label": "Wrong label",
    "both": "Wrong boundary and label",
}


def listing(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    if request.method == "POST":
        try:
            doubts.request_audit(member)
        except UserError as error:
            messages.error(request, str(error))
        return redirect("models_doubts", project_id)
    recent = recent_jobs(member, Job.Kind.AUDIT, limit=1)
    if "HX-Request" in request.headers:
        if not recent["busy"]:
            return HttpResponse(headers={"HX-Refresh": "true"})
        job = recent["jobs"][0]
        return project_page(request, member, "jobs/progress.html", job=job, oob=True, **recent)
    found = doubts.standing(member.project)
    listed, dismissed = found.filter(dismissed=False), found.filter(dismissed=True)
    counts = dict(listed.order_by().values_list("kind").annotate(Count("pk")))
    kind = request.GET.get("kind", "")
    views = {"dismissed": dismissed} | {name: listed.filter(kind=name) for name in _TITLES}
    page = Paginator(views.get(kind, listed), _PAGE_SIZE).get_page(request.GET.get("page"))
    texts = Document.objects.filter(pk__in={doubt.document_id for doubt in page})
    documents = {one.pk: plain.Document(one.name, one.text) for one in texts}
    return project_page(
        request,
        member,
        "training/doubts.html",
        kind=kind if kind in views else "",
        kinds=[(name, title, counts.get(name, 0)) for name, title in _TITLES.items()],
        total=sum(counts.values()),
        dismissed=dismissed.count(),
        page=page,
        rows=[
            (
                one,
                _TITLES[one.kind],
                excerpt(project_id, one.document_id, documents[one.document_id], one.match),
            )
            for one in page
        ],
        checked=member.project.jobs.filter(kind=Job.Kind.AUDIT, state=Job.State.DONE).last(),
        shortage=training.shortage(member.project),
        **recent,
    )


@require_POST
def dismiss(request: Request, project_id: int, doubt_id: int) -> HttpResponse:
    """Or, with `restore`, list it again."""
    member = access.member_of(request.user, project_id, Role.ADMIN)
    doubt = get_object_or_404(member.project.doubts, pk=doubt_id)
    doubt.dismissed = "restore" not in request.POST
    doubt.save(update_fields=["dismissed"])
    return redirect(f"{reverse('models_doubts', args=[project_id])}?{request.GET.urlencode()}")
