"""Renaming, merging and retiring a type that is in use.

The old type is retired at once, its annotations then move a few documents at a time, and it goes
when none is left. So a rename that was stopped loses nothing, and a merge completes it.
"""

from collections.abc import Sequence
from typing import TypeVar

import msgspec
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from msgspec.structs import replace

from annotator.models import (
    AnnotationSet,
    Document,
    Job,
    LinkSet,
    Project,
    SuggestionSet,
)
from annotator.models.documents import encode_entries
from annotator.services import assignments, dossiers, jobs, schemas, terms
from annotator.services.access import Member
from annotator.services.carrying import Carrier
from annotator.services.dossiers import Dossier
from annotator.services.schemas import SECTIONS, Type
from mlcore.errors import UserError
from mlcore.renames import Rename, Renames, Section
from mlcore.schema import AttributeType, DrawnType, RelationType, Schema, SpanType
from mlcore.suggesting.hints import Hints
from mlcore.wording import counted

Rule = TypeVar("Rule")
_CLASHING = (Job.Kind.RENAME, Job.Kind.TRAIN, Job.Kind.IMPORT, Job.Kind.PREANNOTATE, Job.Kind.LOAD)


def retire(project: Project, drawn: SpanType | RelationType, retired: bool) -> None:
    schemas.save_type(project, replace(drawn, retired=retired, key=""), is_new=False)


def can_merge(old: Type, other: Type) -> bool:
    """Only types whose annotations have the same shape."""
    shape = ("event", "symmetric", "transitive")
    alike = all(getattr(old, name, None) == getattr(other, name, None) for name in shape)
    return alike and other.name != old.name and not getattr(other, "retired", False)


@transaction.atomic
def request(member: Member, old: Type, name: str, *, merge: bool) -> Job:
    project, section = member.project, SECTIONS[type(old)]
    now = project.locked()
    if project.jobs.filter(kind__in=_CLASHING, state__in=Job.OPEN_STATES).exists():
        raise UserError("Wait for the training, import or rename that is under way, or cancel it.")
    other = next((one for one in getattr(now.schema, section) if one.name == name), None)
    if other and not merge:
        raise UserError(f"There is already a type called {name}. Merge into it instead.")
    if merge and not (other and can_merge(old, other)):
        raise UserError(f"{old.name} cannot be merged into {name}: they are of different kinds.")
    is_used = bool(other and schemas.first_use(project, other))
    schemas.change(project, lambda schema: _with_heir(schema, section, old, other, name))
    _keep_log(now, [*now.renames, Rename(section, old.name, name, timezone.now())])
    for version in project.versions.all():
        renames = version.renames.then(section, old.name, name)
        version.renames_json = msgspec.json.encode(renames).decode()
        version.save(update_fields=["renames_json"])
    if isinstance(old, SpanType):
        terms.rename_type(project, old, name)
    # Merging into a type that nothing has is a rename.
    parameters = {"section": section, "old": old.name, "new": name, "merge": is_used}
    last = project.jobs.filter(kind=Job.Kind.RENAME).order_by("pk").last()
    if last and last.state != Job.State.DONE and last.parameters | {"merge": is_used} == parameters:
        parameters = last.parameters  # This completes it, whichever it was.
    return jobs.enqueue(project, Job.Kind.RENAME, parameters, member.user, f"rename-{project.pk}")


def run(job: Job, progress: jobs.Progress) -> dict[str, str]:
    project, section = job.project, job.parameters["section"]
    old, new = job.parameters["old"], job.parameters["new"]
    renames = Renames().then(section, old, new)
    documents = Document.with_removed.filter(project=project, corrected_to=None)
    used = Exists(AnnotationSet.with_drafts.filter(document=OuterRef("pk"))) | Exists(
        SuggestionSet.objects.filter(document=OuterRef("pk"))
    )
    ids = list(documents.filter(used).order_by("pk").values_list("pk", flat=True))
    # A role, or a type of the other kind, may have the same name.
    shared = old in _without(project.schema, section, old, Renames()).type_names()
    done = changed = 0
    for part in dossiers.in_parts(ids):
        progress(done / len(ids), f"{done:,} of {counted(len(ids), 'document')}")
        with jobs.checkpoint(job), dossiers.all_locked(project, part) as locked:
            present = (one for one in locked if not one.document.corrected_to_id)
            changed += sum(_rename_in(dossier, renames, job, shared) for dossier in present)
        done += len(part)
    with jobs.checkpoint(job):
        LinkSet.objects.filter(version__project=project).delete()
        schemas.change(project, lambda schema: _without(schema, section, old, renames))
        log = project.locked().renames
        _keep_log(project, [replace(one, done=one.done or one.old == old) for one in log])
    verb = "is merged into" if job.parameters["merge"] else "is now called"
    return {"summary": f"{old} {verb} {new}. That changed {counted(changed, 'document')}."}


def _keep_log(project: Project, log: list[Rename]) -> None:
    project.renames_json = msgspec.json.encode(log).decode()
    project.save(update_fields=["renames_json"])


def _with_heir(
    schema: Schema, section: Section, old: Type, other: Type | None, name: str
) -> Schema:
    heir = _joined(other, old) if other else replace(old, name=name)
    if isinstance(heir, DrawnType) and heir.label == old.name:
        heir = replace(heir, label="")
    leaving = replace(old, retired=True, key="") if isinstance(old, DrawnType) else old
    place = name if other else old.name
    types = [heir if one.name == place else one for one in getattr(schema, section)]
    types = [*(one for one in types if one.name != old.name), leaving]
    renames = Renames().then(section, old.name, name)
    return renames.in_rules(replace(schema, **{section: tuple(types)}))


def _joined(heir: Type, old: Type) -> Type:
    """It allows all that either did."""

    def either(first: Sequence[Rule], second: Sequence[Rule]) -> tuple[Rule, ...]:
        return tuple(dict.fromkeys((*first, *second))) if first and second else ()

    if isinstance(heir, SpanType) and isinstance(old, SpanType):
        roles = {role.name: role for role in heir.roles}
        for role in old.roles:
            own = roles.get(role.name, role)
            seen = tuple(sorted({*own.seen, *role.seen}))
            roles[role.name] = replace(own, allowed=either(own.allowed, role.allowed), seen=seen)
        return replace(heir, roles=tuple(roles.values()))
    if isinstance(heir, RelationType) and isinstance(old, RelationType):
        return replace(heir, allowed=either(heir.allowed, old.allowed), seen=heir.seen + old.seen)
    assert isinstance(heir, AttributeType) and isinstance(old, AttributeType)
    values = tuple(dict.fromkeys((*heir.values, *old.values)))
    return replace(heir, targets=either(heir.targets, old.targets), values=values)


def _without(schema: Schema, section: Section, name: str, renames: Renames) -> Schema:
    kept = tuple(one for one in getattr(schema, section) if one.name != name)
    return renames.in_rules(replace(schema, **{section: kept}))


def _rename_in(dossier: Dossier, renames: Renames, job: Job, shared: bool) -> bool:
    """Gives whether any annotation changed."""
    document, gold, merge = dossier.document, dossier.gold, job.parameters["merge"]
    quoted = msgspec.json.encode(job.parameters["old"]).decode()
    carrier = Carrier(renames.entry, (document.text,) * 2, document.project.schema, merge)
    is_named = any(quoted in one.entries_json for one in dossier.sets)
    for stored in dossier.suggestion_sets:
        if quoted in stored.entries_json or quoted in stored.hints_json:
            stored.entries_json, is_named = encode_entries(carrier.suggestions(stored)), True
            if stored.version_id:
                hints = renames.hints(msgspec.json.decode(stored.hints_json, type=Hints))
                stored.hints_json = msgspec.json.encode(hints).decode()
            dossier.save(stored)
    # The gold goes first, so that the sets that stood at its revision can follow it.
    sets = sorted(dossier.sets, key=lambda one: one is not gold)
    carried = [carrier.entries(one, dossier.sets) if is_named else one.entries for one in sets]
    changed = False
    moved: dict[int, int] = {}
    for one, entries in zip(sets, carried, strict=True):
        known, differs = _complete_for(one.complete_for, job, shared), entries != one.entries
        if one.gold_revision in moved:
            dossier.change(one, gold_revision=moved[one.gold_revision])
        if differs or known != one.complete_for:
            if one is gold:
                moved[one.revision] = one.revision + 1
            one.complete_for = known
            dossier.commit(one, entries, job.created_by, "rename", keep_done=True)
        changed |= differs
    if changed and merge and document.status == Document.Status.REVIEW:
        assignments.settle_in(dossier)
    return changed


def _complete_for(known: list[str], job: Job, shared: bool) -> list[str]:
    """After a merge, gold is complete for the type that stays only if it was before."""
    old, new = job.parameters["old"], job.parameters["new"]
    if job.parameters["section"] == "attributes" or old not in known:
        return known
    complete = new in known or not job.parameters["merge"]
    names = set(known) - {new} - (set() if shared else {old})
    return sorted(names | {new} if complete else names)
