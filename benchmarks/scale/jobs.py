"""A row for each kind of job: the request for it, and its run in a new process."""

from dataclasses import dataclass

from benchmarks.scale.calls import ANNOTATOR, Call, Caller, Values
from benchmarks.scale.endpoints import CORRECT, A, D, P, act
from benchmarks.scale.sites import INSIDE, Figures, Site
from mlcore.errors import UserError


@dataclass(frozen=True)
class Work:
    """It may go on from the job that it `needs`, whose answer's fields then serve its `call`."""

    kind: str
    note: str
    call: Call
    needs: "Work | None" = None

    @property
    def name(self) -> str:
        return f"{self.kind} job: {self.note}"


def _rename(name: str, to: str, **more: bool) -> Call:
    return Call(f"POST {P}schema/spans/rename/?name={name}", {"to": to, **more})


_SMALL, _EMPTY = f"{A}projects/{{small}}/", f"{A}projects/{{empty}}/"
_UPLOAD = Call(f"POST {_EMPTY}imports/", files={"files": "corpus.zip"})
_PREVIEW = Work("preview", "a brat zip of all", _UPLOAD)
_AS_GOLD = Call(f"POST {_EMPTY}imports/{{id}}/run/", {"becomes": "gold"})
_IMPORT = Work("import", "that zip as gold", _AS_GOLD, _PREVIEW)
_ASSIGN = Work(
    "bulk", "assign the new", act("assign", filter={"status": "new"}, people=[ANNOTATOR])
)
_BY_LEARNING = Call(f"PATCH {P}settings/loop/", {"order_by_learning": True})

# The jobs of a series share a copy of the site, as none spoils the work of a later one.
SERIES = [
    [
        *(
            Work("export", f"the gold as {name}", Call(f"POST {P}exports/", {"format": name}))
            for name in ("brat", "jsonl", "iob")
        ),
        Work("agreement", "all that two did", Call(f"POST {P}agreement/", after=CORRECT)),
        Work("consistency", "all the gold", Call(f"POST {P}consistency/", after=CORRECT)),
        Work("suggest", "one document", Call(f"GET {D}{{unread}}/suggestions/", by=ANNOTATOR)),
        Work("preannotate", "the few unread", Call(f"POST {P}preannotate/")),
        Work("rank", "the new documents", _BY_LEARNING),
        Work("load", "a model's zip", Call(f"POST {P}models/", files={"upload": "model.zip"})),
        Work("train", "the small project", Call(f"POST {_SMALL}training/", {})),
        Work("audit", "the small project", Call(f"POST {_SMALL}mistakes/")),
        _PREVIEW,
        _IMPORT,
        Work("index", "that import", Call(f"GET {_EMPTY}dashboard/"), _IMPORT),
    ],
    [
        _ASSIGN,
        Work("bulk", "unassign them", act("unassign", filter={"status": "started"}), _ASSIGN),
        Work("bulk", "approve the agreed", Call(f"POST {P}review/approve-agreed/")),
        Work("bulk", "delete the new", act("delete", filter={"status": "new"})),
    ],
    [
        Work("bulk", "apply new settings", Call(f"PATCH {P}settings/team/", {"annotators": 1})),
        Work("bulk", "send back those in review", act("send_back", filter={"status": "review"})),
        Work("bulk", "reopen the gold", act("reopen", filter={"status": "gold"})),
    ],
    [Work("rename", "the commonest type", _rename("{entity}", "Term"))],
    [Work("rename", "merge two types", _rename("Name", "{entity}", merge=True))],
]
JOBS = [work for series in SERIES for work in series]


class Worker:
    """Runs each job once on a site, after any that it needs."""

    def __init__(self, site: Site) -> None:
        self.site, self.caller = site, Caller(site)
        self.answers: dict[str, Values] = {}

    def time(self, work: Work) -> Figures:
        """The seconds are those of the request and the job, and the memory is the job's."""
        if work.needs and work.needs.name not in self.answers:
            self.time(work.needs)
        self.site.forget_texts()
        known = self.answers[work.needs.name] if work.needs else None
        asking, self.answers[work.name] = self.caller.make(work.call, known)
        megabytes = self.site.metered(*INSIDE, "work")["megabytes"]
        ran = self.site.last_answer()
        if set(ran["kinds"]) != {work.kind}:
            kinds = ", ".join(ran["kinds"]) or "none"
            raise UserError(f"For the {work.name}, these ran: {kinds}.")
        return {"seconds": asking + ran["seconds"], "megabytes": megabytes}
