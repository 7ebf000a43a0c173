"""A model that goes on serving after its types were renamed or merged."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from dataclasses import replace as changed

from msgspec.structs import replace

from mlcore.annotations import Event, Item, Span
from mlcore.documents import Document
from mlcore.links import Link, LinkType
from mlcore.model import Given, Model
from mlcore.renames import Renames
from mlcore.schema import Schema
from mlcore.suggesting.hints import Advice, LinkHint


@dataclass(frozen=True, slots=True)
class RenamedModel:
    """Takes and gives today's names, and speaks to the model in those that it learnt."""

    model: Model
    renames: Renames

    def annotate(
        self, documents: Iterable[Document], schema: Schema, given: Given | None = None
    ) -> Iterator[tuple[Item, ...]]:
        before = self.renames.as_before(schema)
        found = self.model.annotate(map(self._as_before, documents), before, given)
        return (tuple(self.renames.items(items)) for items in found)

    def advise(self, documents: Iterable[Document], schema: Schema) -> Iterator[Advice]:
        for one in self.model.advise(documents, self.renames.as_before(schema)):
            yield Advice(tuple(self.renames.items(one.items)), self.renames.hints(one.hints))

    def links_near(
        self, document: Document, ids: Collection[str], schema: Schema
    ) -> tuple[list[Link], list[LinkHint]]:
        before = self.renames.as_before(schema)
        links, hints = self.model.links_near(self._as_before(document), ids, before)
        return list(map(self._link, links)), self.renames.link_hints(hints)

    def _link(self, link: Link) -> Link:
        names = {} if link.type.role else self.renames.relations
        kind = LinkType(names.get(link.type.name, link.type.name), link.type.role)
        source, target = map(self.renames.entry, (link.source, link.target))
        return changed(link, type=kind, source=source, target=target)

    def _as_before(self, document: Document) -> Document:
        """Of types that were merged, any one that the model learnt stands for them all."""
        if not self.renames:
            return document
        known = {self.renames.span(name): name for name in self.model.manifest.labels.spans}
        items = document.items and tuple(
            replace(item, type=known.get(item.type, item.type))
            if isinstance(item, Span | Event)
            else item
            for item in document.items
        )
        return changed(document, items=items)
