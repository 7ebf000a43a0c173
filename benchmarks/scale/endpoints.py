"""A row for each address and method of the API."""

from typing import Any

from benchmarks.scale.calls import ANNOTATOR, Call

A = "/api/v1/"
P, D = f"{A}projects/{{project}}/", f"{A}documents/"


def edit(address: str, **options: Any) -> Call:
    span = {"kind": "span", "id": "s{n}", "type": "Name", "fragments": [[0, 3]]}
    operations = [{"id": "s{n}", "after": span}]
    body = {"batch": "b{n}", "base_revision": "{revision}", "operations": operations}
    return Call(f"POST {address}edits/", body, after=Call(f"GET {address}", **options), **options)


def act(action: str, note: str = "", **order: Any) -> Call:
    body = {"action": action, **order}
    return Call(f"POST {P}documents/actions/", body, note=f"{action} {note}".strip())


EDIT = edit(f"{D}{{new}}/", by=ANNOTATOR)
EXPORT = Call(f"POST {P}exports/", {"format": "jsonl"})
NEW_TYPE = Call(f"POST {P}schema/spans/", {"name": "Spare{n}"})
INVITE = Call(f"POST {P}invitations/", {"role": "reviewer"})
PLACES = Call(f"GET {P}places/?phrase=Number{{gold}}")
FIX = Call(
    f"POST {P}fixes/",
    {"phrase": "Number{gold}", "to": "{entity}", "places": ["{results[0][key]}"]},
    after=PLACES,
)
CORRECT = Call(f"POST {D}{{gold}}/text/", {"text": "First: {text}"})
ANNOTATE = Call(f"POST {P}annotate/", {"texts": ["{text} {n}"]})
TRAIN = Call(f"POST {P}training/", {"force": True})
_REVIEW = f"{D}{{waiting}}/review/"

ENDPOINTS = [
    *(Call(f"GET {A}{rest}") for rest in ("me/", "tokens/", "choices/", "openapi/", "projects/")),
    Call(f"GET {A}projects/deleted/"),
    *(
        Call(f"GET {P}{rest}")
        for rest in (
            *("", "settings/team/", "settings/loop/", "people/", "members/", "invitations/"),
            *("schema/", "exports/plan/", "exports/{export}/file/"),
            *("jobs/", "jobs/{export}/", "jobs/{export}/problems/"),
            *("documents/", "documents/?page_size=500", "documents/?name=-123"),
            *("documents/deleted/", "review/", "review/?worst_first=true", "review/comments/"),
            *("comments/", "search/?phrase=the", "search/?relation=USAGE&gold=true"),
            *("places/?phrase=system", "fixes/", "dashboard/", "agreement/", "consistency/"),
            *("training/", "models/", "models/2/", "models/2/scores/?against=1"),
            *("models/2/errors/", "models/2/file/", "mistakes/"),
        )
    ),
    *(
        Call(f"GET {D}{{seen}}/{rest}")
        for rest in ("", "suggestions/", "review/", "history/", "sets/", "sets/{set}/")
    ),
    Call(f"GET {D}{{long}}/review/"),
    Call(f"GET {_REVIEW}"),
    Call(f"POST {P}review/approve-agreed/"),
    Call(f"POST {P}documents/next/", by=ANNOTATOR),
    EDIT,
    Call(f"POST {D}{{new}}/finish/", {"revision": "{revision}"}, after=EDIT, by=ANNOTATOR),
    Call(f"POST {D}{{new}}/skip/", {"text": "Too hard"}, by=ANNOTATOR),
    Call(f"POST {D}{{seen}}/comments/", {"text": "Why?"}, by=ANNOTATOR),
    Call(f"POST {D}{{seen}}/resolve/", {"comment": "{comment}", "answer": "Yes"}),
    edit(_REVIEW),
    edit(f"{D}{{long}}/review/"),
    Call(f"POST {_REVIEW}finish/", {"revision": "{revision}"}, after=Call(f"GET {_REVIEW}")),
    Call(f"POST {_REVIEW}comments/", {"to": [ANNOTATOR], "text": "Look"}),
    Call(f"POST {_REVIEW}send-back/", {}),
    Call(
        f"POST {D}{{waiting}}/sets/{{results[2][id]}}/restore/",
        {"revision": 1},
        after=Call(f"GET {D}{{waiting}}/sets/", after=edit(_REVIEW)),
    ),
    CORRECT,
    Call(f"POST {D}{{gold}}/text/restore/", after=CORRECT),
    FIX,
    Call(f"POST {P}fixes/{{id}}/undo/", after=FIX),
    Call(f"POST {P}agreement/"),
    Call(f"POST {P}consistency/"),
    act("assign", "all", filter={}, people=[ANNOTATOR]),
    Call(f"PATCH {P}", {"guidelines": "Mark {n} names."}),
    Call(f"PATCH {P}settings/team/", {"hold_days": 4}),
    Call(f"PATCH {P}settings/loop/", {"blind_held_out": False}),
    Call(f"POST {P}members/", {"username": "{newcomer}", "role": "annotator"}),
    Call(f"PATCH {P}members/{{user}}/", {"role": "reviewer"}),
    Call(f"POST {P}members/{{user}}/reset-link/"),
    Call(f"DELETE {P}members/{{leaver}}/"),
    INVITE,
    Call(f"DELETE {P}invitations/{{id}}/", after=INVITE),
    Call(f"DELETE {A}tokens/{{token}}/"),
    Call(f"POST {P}terms/", files={"file": "terms.txt"}),
    Call(f"GET {P}terms/"),
    Call(f"DELETE {P}terms/"),
    Call(f"POST {P}imports/", files={"files": "corpus.zip"}),
    Call(f"POST {P}imports/text/", {"text": "{text}"}),
    Call(f"POST {P}imports/{{preview}}/column/", {"column": "title"}),
    Call(f"POST {P}imports/{{preview}}/run/", {}),
    EXPORT,
    Call(f"POST {P}jobs/{{id}}/cancel/", after=EXPORT),
    TRAIN,
    Call(f"POST {P}preannotate/"),
    Call(f"POST {P}models/", files={"upload": "model.zip"}),
    Call(f"POST {P}models/2/activate/"),
    Call(f"POST {P}mistakes/"),
    Call(f"PATCH {P}mistakes/{{doubt}}/", {"dismissed": True}),
    Call(f"POST {A}projects/", {"name": "New {n}"}),
    Call(f"POST {A}projects/demo/"),
    Call(f"DELETE {A}projects/{{doomed}}/"),
    Call(f"POST {A}projects/{{gone}}/restore/"),
    Call(f"POST {P}schema/template/", {"template": "scienceie"}),
    NEW_TYPE,
    Call(f"PATCH {P}schema/spans/?name=Name", {"short": "N"}),
    Call(f"POST {P}schema/spans/retire/?name=Spare{{n}}", {}, after=NEW_TYPE),
    Call(f"DELETE {P}schema/spans/?name=Spare{{n}}", after=NEW_TYPE),
    Call(f"POST {P}schema/spans/rename/?name=Spare{{n}}", {"to": "Heir{n}"}, after=NEW_TYPE),
    ANNOTATE,
]
