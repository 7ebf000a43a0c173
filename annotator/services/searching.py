"""Finding words and annotations across a project, a page at a time in the order of documents."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from annotator.models import Document, Mention
from annotator.services import word_index
from annotator.services.access import Member
from mlcore.annotations import Fragment
from mlcore.errors import UserError
from mlcore.suggesting.known_phrases import TOKEN

GOLD = "gold"
PAGE_HITS, MOST_IN_DOCUMENT = 50, 20
_BATCH, _MOST_READ = 50, 1000


@dataclass(frozen=True)
class Query:
    """`whose` is GOLD, a user's id, or empty for all that the member may see."""

    phrase: str = ""
    type: str = ""
    relation: str = ""
    whose: str = ""
    status: str = ""
    origin: str = ""

    @property
    def is_for_annotations(self) -> bool:
        return bool(self.type or self.relation or self.whose or self.origin)


@dataclass(frozen=True)
class Hit:
    """`mentions` are the annotations that were found or, for words, those that cover them."""

    place: Fragment
    other: Fragment | None
    mentions: list[Mention]


@dataclass
class Page:
    """Each document with its hits. `after` is where the next page starts, if there is one."""

    found: list[tuple[Document, list[Hit]]] = field(default_factory=list)
    after: int | None = None

    def usernames(self) -> dict[int, str]:
        """Of those whose annotations were found, by id."""
        ids = {one.annotator_id for _, hits in self.found for hit in hits for one in hit.mentions}
        return dict(User.objects.filter(pk__in=filter(None, ids)).values_list("pk", "username"))


def search(member: Member, query: Query, after: int = 0) -> Page:
    words = word_index.words_of(query.phrase)
    if query.phrase and not words:
        raise UserError("Search for at least one letter or digit.")
    if not member.can_review:
        query = replace(query, whose=query.whose and str(member.user.pk))
    mentions, pattern = _mentions(member, query), _pattern(query.phrase)
    page, hits, read = Page(), 0, 0
    while ids := _candidates(member, query, words, after):
        for document, own in _documents(member, query, ids, mentions):
            if hits >= PAGE_HITS:
                page.after = page.found[-1][0].pk
                return page
            places = list(_places(document.text, pattern)) if pattern else None
            if found := _hits(query, places, own):
                page.found.append((document, found))
                hits += min(len(found), MOST_IN_DOCUMENT)
        if len(ids) < _BATCH:
            break
        after, read = ids[-1], read + len(ids)
        if read >= _MOST_READ:
            page.after = after
            break
    return page


def _conditions(member: Member, query: Query) -> list[Q]:
    """What a mention must fit. Each has an index of its own."""
    found = [Q(origin=query.origin)] if query.origin else []
    if whose := query.whose if member.can_review else str(member.user.pk):
        found.append(Q(annotator=None if whose == GOLD else int(whose)))
    if query.relation or query.type:
        found.append(Q(type=query.relation or query.type))
    return found


def _mentions(member: Member, query: Query) -> QuerySet[Mention]:
    found = Mention.objects.filter(*_conditions(member, query), project=member.project)
    if query.relation or query.type or not query.is_for_annotations:
        return found.filter(is_link=bool(query.relation))
    return found


def _candidates(member: Member, query: Query, words: Sequence[str], after: int) -> list[int]:
    """The next documents that fit the rarest of the filters. No planner knows which that is."""
    project, lists = member.project, []
    if words:
        lists.append(word_index.documents_with(project, words, after, _BATCH))
    if query.status:
        documents = project.documents.filter(status=query.status, pk__gt=after).order_by("pk")
        lists.append(list(documents.values_list("pk", flat=True)[:_BATCH]))
    later = Mention.objects.filter(project=project, document__gt=after).order_by("document")
    ids = later.values_list("document", flat=True).distinct()
    if query.is_for_annotations or not words:
        lists += [list(ids.filter(one)[:_BATCH]) for one in _conditions(member, query)]
    return max(lists, key=lambda own: (-len(own), own[-1:]), default=[])


def _documents(
    member: Member, query: Query, ids: Sequence[int], mentions: QuerySet[Mention]
) -> Iterator[tuple[Document, list[Mention]]]:
    """Ten at a time, since a page is often full after a few."""
    documents = Document.objects.filter(pk__in=ids).order_by("pk")
    rows = documents.values_list("pk", "status")
    wanted = [pk for pk, status in rows if query.status in ("", status)]
    if query.is_for_annotations or not query.phrase:
        marked = set(mentions.filter(document__in=wanted).values_list("document", flat=True))
        wanted = [pk for pk in wanted if pk in marked]
    for start in range(0, len(wanted), 10):
        some, own = wanted[start : start + 10], defaultdict(list)
        for mention in mentions.filter(document__in=some):
            own[mention.document_id].append(mention)
        if query.relation and query.type:
            own = _with_an_end_of(query.type, member, own)
        for document in Document.objects.filter(pk__in=some).order_by("pk"):
            if document.project_id == member.project.pk:
                yield document, own[document.pk]


def _with_an_end_of(
    name: str, member: Member, links: dict[int, list[Mention]]
) -> defaultdict[int, list[Mention]]:
    spans = Mention.objects.filter(project=member.project, type=name, document__in=links)
    ends = set(spans.filter(is_link=False).values_list("annotation_set", "start", "end"))
    kept = defaultdict(list)
    for link in (link for own in links.values() for link in own):
        places = (link.start, link.end), (link.other_start, link.other_end)
        if any((link.annotation_set_id, *place) in ends for place in places):
            kept[link.document_id].append(link)
    return kept


def _pattern(phrase: str) -> re.Pattern[str] | None:
    tokens = TOKEN.findall(phrase)
    return re.compile(r"\s*".join(map(re.escape, tokens)), re.IGNORECASE) if tokens else None


def _places(text: str, pattern: re.Pattern[str]) -> Iterator[Fragment]:
    """Where the phrase stands as whole words."""
    count = pattern.pattern.count(r"\s*") + 1
    for match in pattern.finditer(text):
        start, end = match.span()
        around = (m.span() for m in TOKEN.finditer(text, max(start - 1, 0), end + 1))
        inside = [token for token in around if token[1] > start and token[0] < end]
        if len(inside) == count and (inside[0][0], inside[-1][1]) == (start, end):
            yield start, end


def _hits(query: Query, places: list[Fragment] | None, mentions: list[Mention]) -> list[Hit]:
    def holds(start: int | None, end: int | None) -> list[Fragment]:
        if places is None or start is None or end is None:
            return []
        inside = places[bisect_left(places, (start,)) : bisect_left(places, (end,))]
        return [place for place in inside if place[1] <= end]

    hits: dict[tuple[Fragment, Fragment | None], list[Mention]] = defaultdict(list)
    if places is not None and not query.is_for_annotations:
        hits.update({(place, None): [] for place in places})
        for mention in mentions:
            for place in holds(mention.start, mention.end):
                hits[place, None].append(mention)
    else:
        for one in mentions:
            if places is None or holds(one.start, one.end) or holds(one.other_start, one.other_end):
                other = (one.other_start or 0, one.other_end or 0) if one.is_link else None
                hits[(one.start, one.end), other].append(one)
    in_order = sorted(hits, key=lambda key: (key[0], key[1] or ()))
    return [Hit(place, other, hits[place, other]) for place, other in in_order]
