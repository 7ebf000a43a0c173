"""How a review ends: approving its draft as gold, sending the work back, or reopening gold."""

from collections.abc import Collection, Mapping

from django.contrib.auth.models import User

from annotator.models import Assignment, Comment, Document
from annotator.services import assignments, comments, dossiers, editing, gold_changes, projects
from annotator.services.access import Member
from annotator.services.dossiers import Dossier
from annotator.services.reviewing import Review, review_in
from mlcore import drafts
from mlcore.annotations import Fragment
from mlcore.errors import UserError
from mlcore.opinions import agreed

Status = Document.Status


def approve(member: Member, document: Document, revision: int, replace_gold: bool = False) -> None:
    """What is still undecided is left out."""
    with dossiers.locked(document) as dossier:
        review = review_in(dossier)
        editing.require_revision(review.draft, revision)
        if review.gold_changed and not replace_gold:
            raise gold_changes.GoldChangedError
        _approve(member, review)


def approve_if_settled(member: Member, dossier: Dossier, *, untouched: bool = False) -> bool:
    """Only if it waits for review, with nothing to decide, no question and no flag.

    `untouched` also leaves one that a reviewer has begun to change.
    """
    if dossier.document.status != Status.REVIEW:
        return False
    review = review_in(dossier)
    if review.gold_changed or comments.holds_up_approval(dossier):
        return False
    entries = review.draft.entries
    if (untouched and not review.draft.finished) or not entries.keys() >= review.said.keys():
        return False
    if review.sets and drafts.unsupported(entries, review.said):
        return False
    _approve(member, review)
    return True


def reopen(dossier: Dossier, author: User) -> bool:
    """Put a gold document up for review again."""
    if dossier.document.status != Status.GOLD:
        return False
    _leave_gold(dossier, Status.REVIEW)
    assignments.settle_in(dossier)
    dossier.note(author, "reopened it")
    return True


def send_back(
    member: Member,
    document: Document,
    names: Collection[str] | None,
    text: str,
    place: Fragment | None,
) -> bool:
    """To those with these usernames or, with None, to all who did it and are still members."""
    people = projects.people_in(member.project).in_bulk()
    with dossiers.locked(document) as dossier:
        if names is not None:
            people = {user.pk: user for user in _who_did(dossier, people) if user.username in names}
            if not people or len(people) != len(set(names)):
                raise UserError("Choose among the members who have marked this document done.")
        return send_back_in(dossier, member, people, text, place)


def send_back_in(
    dossier: Dossier,
    member: Member,
    among: Mapping[int, User],
    text: str,
    place: Fragment | None = None,
) -> bool:
    """To those who did it `among` these people. Gold that none of them did goes into the queue."""
    people = _who_did(dossier, among)
    if dossier.document.status == Status.GOLD:
        _leave_gold(dossier, Status.STARTED)
    elif not people:
        return False
    for user in people:
        assignments.hand_to(dossier, user)
        if own := dossier.set_of(user.pk):
            dossier.change(own, finished_revision=None)
    for turn in () if people else _done_turns(dossier):
        dossier.change(turn, state=Assignment.State.RELEASED)
    assignments.settle_in(dossier)
    dossier.note(member.user, f"sent it back to {', '.join(map(str, people)) or 'the queue'}")
    if text := comments.checked(text) or ("Please look at this again." if people else ""):
        comments.add_in(dossier, member, Comment.Kind.COMMENT, text, place, people)
    return True


def _done_turns(dossier: Dossier) -> list[Assignment]:
    return [turn for turn in dossier.turns if turn.state == Assignment.State.DONE]


def _who_did(dossier: Dossier, among: Mapping[int, User]) -> list[User]:
    return [among[turn.user_id] for turn in _done_turns(dossier) if turn.user_id in among]


def _approve(member: Member, review: Review) -> None:
    dossier, document, draft = review.dossier, review.document, review.draft
    if document.status != Status.GOLD:
        # Before the gold, which may lock the project: a finish takes the two in this order.
        dossier.later(assignments.count_reviews, member.user)
    # Leaving something out is a decision too.
    entries = drafts.with_rejected(drafts.approved(draft.entries), review.said.values())
    old = review.gold.items if review.gold else ()
    items = drafts.as_gold(document.text, entries, old, review.marks, member.project.schema)
    gold = gold_changes.make_in(dossier, items, member.user, reviewed=True)
    draft.gold_revision, draft.basis = gold.revision, review.basis
    draft.finished_revision = draft.revision + 1
    dossier.commit(draft, entries, member.user, "approve")
    comments.resolve_for_reviewers(dossier)
    dossier.note(member.user, "approved it as gold")


def _leave_gold(dossier: Dossier, status: Status) -> None:
    """What all say and the gold lacks was decided against, and must not now be merged."""
    review = review_in(dossier)
    entries = review.draft.entries
    if (decided := drafts.with_rejected(entries, agreed(review.marks).values())) != entries:
        dossier.commit(review.draft, decided, None, "merge", keep_done=True)
    dossier.change(dossier.document, status=status, reopened=True)
