"""Lists come a page at a time, each with the address of the next."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from django.core.paginator import Paginator
from django.http import HttpRequest

from annotator.api.protocol import Input

Row = TypeVar("Row")
MOST_ON_A_PAGE = 500


class Paging(Input, kw_only=True):
    page: Annotated[int, msgspec.Meta(ge=1, le=2**31)] = 1
    page_size: Annotated[int, msgspec.Meta(ge=1, le=MOST_ON_A_PAGE)] = 50


class Page(msgspec.Struct, Generic[Row]):
    """Follow `next` until it is null. `count` is null where counting would be slow."""

    count: int | None
    next: str | None
    results: list[Row]


def page_of(
    request: HttpRequest,
    query: Paging,
    rows: Any,
    shown: Callable[[list[Any]], Iterable[Row]],
) -> Page[Row]:
    """`rows` can be counted and sliced, and `shown` turns one page's worth into the results."""
    pages = Paginator(rows, query.page_size)
    if query.page > pages.num_pages:
        return Page(pages.count, None, [])
    page = pages.page(query.page)
    following = next_address(request, "page", query.page + 1 if page.has_next() else None)
    return Page(pages.count, following, list(shown(list(page))))


def each(shown: Callable[[Any], Row]) -> Callable[[list[Any]], Iterable[Row]]:
    return lambda rows: map(shown, rows)


def next_address(request: HttpRequest, name: str, value: object) -> str | None:
    """This request's, with one parameter changed."""
    if value is None:
        return None
    query = request.GET.copy()
    query[name] = str(value)
    return request.build_absolute_uri(f"?{query.urlencode()}")
