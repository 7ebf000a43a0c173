"""A row for each page, and for each form that a page sends."""

from benchmarks.scale import endpoints
from benchmarks.scale.calls import ANNOTATOR, VISITOR, Call

P = "/projects/{project}/"
D = f"{P}documents/{{seen}}/"
_SEARCHES = (
    *("phrase=the", "phrase=number123", "phrase=the+of+and", "type=Name"),
    *("phrase=parsing&type={entity}", "relation=USAGE&whose=gold", "whose={user}&status=review"),
    *("type=Name&origin=corrected", "phrase=the&whose=1"),
)
_PASSWORD = {"new_password1": "{password}", "new_password2": "{password}"}
_CANCEL = Call(f"POST {P}jobs/{{id}}/cancel/", after=endpoints.EXPORT)

PAGES = [
    *(Call(f"GET {path}", by=VISITOR) for path in ("/login/", "/healthz", "/join/{join}")),
    Call("GET /reset/{reset}", by=VISITOR, status=302),
    Call("GET /setup/used/", by=VISITOR, status=302),
    *(
        Call(f"GET {path}")
        for path in (
            *("/", "/projects/new/", "/password/", "/tokens/", "/operations/"),
            *("/api/docs/", "/api/docs/swagger-ui.css"),
        )
    ),
    Call("GET /api/unknown/", status=404),
    *(
        Call(f"GET {P}{rest}")
        for rest in (
            *("", "?page=999999", "?name=-123", "?status=mine", "documents/deleted/"),
            *("review/", "review/?worst", "agreement/", "dashboard/"),
            *(f"search/?{query}" for query in _SEARCHES),
            *("search/consistency/", "search/phrase/?phrase=system"),
            *("schema/", "schema/terms/", "schema/spans/?name=Name", "members/", "settings/"),
            *("import/", "import/{preview}/", "export/", "export/{export}/"),
            *("jobs/{export}/list/", "models/", "models/progress/", "models/mistakes/"),
            *("models/2/", "models/2/errors/", "models/2/download/"),
        )
    ),
    *(Call(f"GET {D}{rest}") for rest in ("", "review/", "history/", "history/{set}/", "text/")),
    *(
        Call(f"GET /projects/{{long_project}}/documents/{{long}}/{rest}")
        for rest in ("", "review/", "history/")
    ),
    Call(
        f"GET {P}next/",
        after=Call(
            f"POST {endpoints.D}{{id}}/skip/",
            {"text": "Not this one"},
            after=Call(f"GET {P}next/", by=ANNOTATOR, status=302),
            by=ANNOTATOR,
        ),
        by=ANNOTATOR,
        status=302,
    ),
    Call(f"GET {P}review/next/", status=302),
    Call("POST /login/", {"username": ANNOTATOR, "password": "{password}"}, by=VISITOR),
    Call("POST /logout/", by=VISITOR),
    Call("POST /password/", {"old_password": "{password}", **_PASSWORD}, by=ANNOTATOR),
    Call("POST /tokens/", {"name": "New {n}"}, status=200),
    Call("POST /tokens/{token}/revoke/"),
    Call(f"POST {P}documents/act/", {"action": "unassign", "everything": "on"}),
    Call(f"POST {P}documents/{{gold}}/text/", {"text": "First: {text}"}),
    Call(f"POST {P}comments/{{comment}}/", {"answer": "Yes"}),
    Call(
        f"POST {P}search/phrase/?phrase=Number{{gold}}&to={{entity}}",
        {"places": "{results[0][key]}"},
        after=endpoints.PLACES,
    ),
    Call(f"POST {P}search/fixes/{{id}}/", after=endpoints.FIX),
    Call(f"POST {P}members/", {"username": "{newcomer}", "role": "annotator"}),
    Call(f"POST {P}members/invite/", {"role": "reviewer"}),
    Call(f"POST {P}members/{{leaver}}/", {"remove": "on"}),
    Call(f"POST {P}import/", files={"files": "one.txt"}),
    Call(f"POST {P}import/{{preview}}/"),
    Call(f"POST {P}export/", {"format": "jsonl"}),
    _CANCEL,
    Call("POST /operations/jobs/{id}/cancel/", after=endpoints.EXPORT),
    Call("POST /operations/jobs/{id}/retry/", after=_CANCEL),
    Call(f"POST {P}models/", {"preset": "quick"}),
    Call(f"POST {P}models/loop/"),
    Call(f"POST {P}models/preannotate/"),
    Call(f"POST {P}models/load/", files={"upload": "model.zip"}),
    Call(f"POST {P}models/mistakes/{{doubt}}/"),
    Call(f"POST {P}models/2/activate/"),
    Call(f"POST {P}settings/", {"name": "Scale", "guidelines": "Mark {n} names."}),
    Call(f"POST {P}settings/team/", {"annotators": 2, "sample_percent": 100, "hold_days": 4}),
    Call("POST /projects/new/", {"name": "New {n}", "template": "none"}),
    Call("POST /projects/demo/"),
    Call("POST /projects/{doomed}/delete/"),
    Call("POST /projects/{gone}/restore/"),
    Call(f"POST {P}schema/terms/", files={"file": "terms.txt"}),
    Call(f"POST {P}schema/template/", {"template": "scienceie"}),
    Call(f"POST {P}schema/spans/?name=Spare{{n}}", {"remove": "on"}, after=endpoints.NEW_TYPE),
    Call(
        f"POST {P}schema/spans/rename/?name=Spare{{n}}",
        {"name": "Heir{n}"},
        after=endpoints.NEW_TYPE,
    ),
    Call(f"POST {P}review/agreed/"),
]
