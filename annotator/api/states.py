"""A document as the editor gets it: to annotate, to review, or to look at as it once was."""

from collections import defaultdict
from typing import Any

from msgspec.structs import replace

from annotator.models import AnnotationSet, Comment, Document
from annotator.services import annotating, comments, history, queue, reviewing, suggesting
from annotator.services.access import Member
from mlcore import drafts
from mlcore.annotations import Span, references_of

State = dict[str, Any]


def to_annotate(member: Member, document: Document, *, ahead: bool = False) -> State:
    """Nobody is waiting for a document that is fetched `ahead`, so that starts no job."""
    work = annotating.work_on(member, document)
    ahead = ahead or bool(document.removed_at)
    reads = not ahead and member.project.active_model_id is not None
    upcoming = queue.upcoming(member, document.pk, suggesting.DOCUMENTS_AHEAD if reads else 1)
    state: State = _common(document) | {
        "url": document.get_absolute_url(),
        "finished": work.own.finished,
        "notice": annotating.notice(member, document, work),
        **saved(work.own),
        "suggestions": suggesting.suggestions_for(document, work, ask=not ahead),
        "comments": _comments(member, document, reviewing=False),
        "next_to_do": next(iter(upcoming), None),
    }
    if reads:
        suggesting.read_ahead(member.project, [*upcoming, *filter(None, [state["next"]])])
    return state


def to_review(member: Member, document: Document) -> State:
    """What anyone says comes as suggestions, with who said each."""
    review = reviewing.review_of(document)
    draft, people = review.draft, [str(one.annotator) for one in review.sets]
    said = defaultdict(list)
    for person, marks in zip(people, review.marks, strict=True):
        for name in marks:
            said[name].append(person)
    schema = member.project.schema
    others = drafts.named_otherwise(document.text, draft.entries, review.said, schema)
    said.update({key: said[name] for key, name in others.items()})
    offers = [
        replace(mark, origin="imported", model=None, confidence=None)
        for mark in review.said.values()
    ]
    is_gold = document.status == Document.Status.GOLD
    notes = _comments(member, document, reviewing=True)
    return _common(document) | {
        "url": document.review_url(),
        "finished": is_gold and draft.finished,
        "notice": reviewing.notice(review),
        **saved(draft),
        "suggestions": {
            "state": "ready",
            "message": "",
            "items": offers,
            "people": people,
            "said": said,
        },
        "comments": notes + ([] if is_gold or not people else _unsupported(review)),
        "next_to_do": reviewing.next_waiting(member.project, document.pk),
    }


def to_look_at(document: Document, annotations: AnnotationSet, revision: int, url: str) -> State:
    return _common(document) | {
        "url": url,
        "finished": True,
        "notice": "",
        "revision": revision,
        "entries": list(history.state_at(annotations, revision).values()),
        "suggestions": suggesting.Suggestions("unavailable", ""),
        "comments": [],
        **dict.fromkeys(("previous", "next", "next_to_do")),
    }


def saved(annotations: AnnotationSet) -> State:
    return {"revision": annotations.revision, "entries": list(annotations.entries.values())}


def _common(document: Document) -> State:
    previous, following = queue.neighbours(document)
    return {
        "id": document.pk,
        "name": document.name,
        "text": document.text,
        "meta": document.meta,
        "status": document.status,
        "previous": previous,
        "next": following,
    }


def _comments(member: Member, document: Document, *, reviewing: bool) -> list[State]:
    return list(map(_comment, comments.open_in(document.pk, member.user.pk, reviewing=reviewing)))


def _comment(comment: Comment) -> State:
    return {
        "id": comment.pk,
        "kind": comment.kind,
        "author": comment.author.username,
        "to": comment.to and comment.to.username,
        "text": comment.text,
        "place": comment.place,
    }


def _unsupported(review: reviewing.Review) -> list[State]:
    entries = review.draft.entries
    found = []
    for item in drafts.unsupported(entries, review.said)[: comments.MOST_SHOWN]:
        span = entries[item.id]
        while not isinstance(span, Span):
            span = entries[references_of(span)[0]]
        text = f"This {item.type} is kept from before, and no annotator marks it now."
        found.append(
            {"kind": "kept", "item": item.id, "text": text, "place": (span.start, span.end)}
        )
    return found
