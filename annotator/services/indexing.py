"""Keeping the search index up with the texts and the sets.

A write only marks its row as stale. A search takes in a few such rows first, and a job the rest.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet

from annotator.models import AnnotationSet, Document, Job, Mention, Project, TypeCount
from annotator.models.prepared import insert_values
from annotator.services import jobs, turns, word_index
from mlcore.annotations import Equivalence, Event, Item, Relation, Span, anchors_of
from mlcore.links import declared_role
from mlcore.schema import Schema

AT_ONCE = 100
_CHARACTERS_AT_ONCE = 1_000_000
_MANY = slice(AT_ONCE, AT_ONCE + 1)
_COLUMNS = (
    *("annotation_set_id", "project_id", "document_id", "annotator_id"),
    *("is_link", "type", "origin", "start", "end", "other_start", "other_end"),
)
_Place = tuple[bool, str, str, int, int, int | None, int | None]


def mark_stale(project: Project, document_ids: Sequence[int]) -> None:
    AnnotationSet.objects.filter(document__in=document_ids).update(indexed=False)


def catch_up(project: Project) -> bool:
    """For a page. Gives whether the index is now whole; if not, a job is on it."""
    if is_behind(project):
        take_some(project)
    if behind := is_behind(project):
        request(project)
    return not behind


def request(project: Project) -> Job:
    return jobs.enqueue(project, Job.Kind.INDEX, {}, key=f"index-{project.pk}")


def request_where_behind() -> None:
    """So that a large import is searchable before anyone asks."""
    texts = Document.objects.filter(indexed=False, project__removed_at=None)
    stale = {"project": texts, "document__project": _stale_sets()}
    for path, rows in stale.items():
        for project in Project.objects.filter(pk__in=[*rows.values_list(path, flat=True)[_MANY]]):
            request(project)


def take_all(
    project: Project, progress: jobs.Progress, stop: Callable[[], bool] = lambda: False
) -> bool:
    """Gives whether it came to the end, as it does unless told to `stop`."""
    total, done = _stale_texts(project).count() + _stale_sets(project).count(), 0
    for _ in turns.taking_turns(count()):
        progress(min(done / max(total, 1), 1), "Indexing")
        if not (taken := take_some(project)):
            return True
        done += taken
        if stop():
            break
    return False


@transaction.atomic
def take_some(project: Project) -> int:
    """Gives how many rows it took. Those that someone is writing are left for later."""
    unread = _stale_texts(project).select_for_update(skip_locked=True, no_key=True)
    texts = list(unread.filter(pk__in=_one_turn(unread, "text")))
    word_index.add(texts)
    Document.objects.filter(pk__in=[text.pk for text in texts]).update(indexed=True)

    stale = _stale_sets(project).annotate(removed_at=F("document__removed_at"))
    stale = stale.select_for_update(of=["self"], skip_locked=True, no_key=True)
    sets = list(stale.filter(pk__in=_one_turn(stale, "entries_json")))
    ids = [one.pk for one in sets]
    changes = _take_out(Mention.objects.filter(annotation_set__in=ids))
    rows = [
        (one.pk, project.pk, one.document_id, one.annotator_id, *place)
        for one in sets
        if not one.removed_at
        for place in _places(one.items, project.schema)
    ]
    changes.update((project.pk, row[4], row[5]) for row in rows if row[3] is None)
    # A large project has a million, which is too many to make as model instances.
    insert_values(Mention, _COLUMNS, rows)
    _count(changes)
    AnnotationSet.objects.filter(pk__in=ids).update(indexed=True)
    return len(texts) + len(sets)


def forget(document_ids: Sequence[int]) -> None:
    _count(_take_out(Mention.objects.filter(annotation_set__document__in=document_ids)))


@transaction.atomic
def start_again() -> None:
    """Empty the index of every project, and mark everything as stale."""
    word_index.clear()
    Mention.objects.all().delete()
    TypeCount.objects.all().delete()
    Document.with_removed.update(indexed=False)
    AnnotationSet.objects.update(indexed=False)


def is_behind(project: Project) -> bool:
    return _stale_texts(project).exists() or _stale_sets(project).exists()


def _one_turn(rows: QuerySet[Any], field: str) -> list[int]:
    """The first rows, and fewer where they are long, since on SQLite every save waits for them."""
    return turns.first_ids(rows, field, AT_ONCE, _CHARACTERS_AT_ONCE)


def _stale_texts(project: Project) -> QuerySet[Document]:
    return project.documents.filter(indexed=False).order_by("pk")


def _stale_sets(project: Project | None = None) -> QuerySet[AnnotationSet]:
    stale = AnnotationSet.objects.filter(indexed=False).order_by("pk")
    # As a join, this would go through the project's documents and not through the few stale sets.
    owner = Document.with_removed.filter(pk=OuterRef("document"), project__removed_at=None)
    return stale.filter(Exists(owner.filter(project=project) if project else owner))


def _take_out(mentions: QuerySet[Mention]) -> Counter[tuple[int, bool, str]]:
    gold = mentions.filter(annotator=None).values_list("project", "is_link", "type")
    changes = Counter({row[:3]: -row[3] for row in gold.annotate(Count("pk"))})
    mentions.delete()
    return changes


def _count(changes: Counter[tuple[int, bool, str]]) -> None:
    for (project_id, is_link, name), change in sorted(changes.items()):
        if change:
            row, _ = TypeCount.objects.get_or_create(
                project_id=project_id, is_link=is_link, type=name
            )
            TypeCount.objects.filter(pk=row.pk).update(count=F("count") + change)


def _places(items: Sequence[Item], schema: Schema) -> Iterator[_Place]:
    anchors = anchors_of(items)
    for item in items:
        links: list[tuple[str, str, str]] = []
        if isinstance(item, Span):
            yield False, item.type, item.origin, item.start, item.end, None, None
        elif isinstance(item, Relation):
            links = [(item.type, item.source, item.target)]
        elif isinstance(item, Equivalence):
            links = [(item.type, *pair) for pair in pairwise(item.members)]
        elif isinstance(item, Event):
            links = [(declared_role(schema, item.type, r), item.id, to) for r, to in item.arguments]
        for name, source, target in links:
            first, second = anchors[source], anchors[target]
            yield True, name, item.origin, first.start, first.end, second.start, second.end
