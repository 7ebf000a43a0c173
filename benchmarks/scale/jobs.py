"""A row for each kind of job: the request for it, and its run in a new process."""

from dataclasses import dataclass

from benchmarks.scale.calls import ANNOTATOR, Call, Caller
from benchmarks.scale.endpoints import CORRECT, A, D, P, act
from benchmarks.scale.sites import INSIDE, Figures
from mlcore.errors import UserError


@dataclass(frozen=True)
class Work:
    """`first` are jobs that must have run before. Their answers' fields serve the `call`."""

    kind: str
    note: str
    call: Call
    first: tuple[Call, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.kind} job: {self.note}"


_SMALL, _EMPTY = f"{A}projects/{{small}}/", f"{A}projects/{{empty}}/"
_UPLOAD = Call(f"POST {_EMPTY}imports/", files={"files": "corpus.zip"})
_IMPORT = Call(f"POST {_EMPTY}imports/{{id}}/run/", {"becomes": "gold"})
_APPROVE = Call(f"POST {P}review/approve-agreed/")
_REVIEW, _NEW = {"status": "review"}, {"status": "new"}
_ASSIGN = act("assign", filter=_NEW, people=[ANNOTATOR])


def _rename(name: str, to: str, **more: bool) -> Call:
    return Call(f"POST {P}schema/spans/rename/?name={name}", {"to": to, **more})


JOBS = [
    Work("agreement", "all that two people did", Call(f"POST {P}agreement/", after=CORRECT)),
    Work("consistency", "all the gold", Call(f"POST {P}consistency/", after=CORRECT)),
    *(
        Work("export", f"the gold as {name}", Call(f"POST {P}exports/", {"format": name}))
        for name in ("brat", "jsonl", "iob")
    ),
    Work("preview", "a brat zip of all", _UPLOAD),
    Work("import", "that zip as gold", _IMPORT, (_UPLOAD,)),
    Work("index", "that import", Call(f"GET {_EMPTY}dashboard/"), (_UPLOAD, _IMPORT)),
    Work("suggest", "one document", Call(f"GET {D}{{unread}}/suggestions/", by=ANNOTATOR)),
    Work("preannotate", "a few unread documents", Call(f"POST {P}preannotate/")),
    Work(
        "rank", "the new documents", Call(f"PATCH {P}settings/loop/", {"order_by_learning": True})
    ),
    Work("load", "a model's zip", Call(f"POST {P}models/", files={"upload": "model.zip"})),
    Work("train", "the small project", Call(f"POST {_SMALL}training/", {})),
    Work("audit", "the small project", Call(f"POST {_SMALL}mistakes/")),
    Work("bulk", "approve the agreed", _APPROVE),
    Work("bulk", "reopen the gold", act("reopen", filter={"status": "gold"})),
    Work("bulk", "send back those in review", act("send_back", filter=_REVIEW)),
    Work("bulk", "assign the new", _ASSIGN),
    Work("bulk", "unassign them", act("unassign", filter={"status": "started"}), (_ASSIGN,)),
    Work("bulk", "apply new settings", Call(f"PATCH {P}settings/team/", {"annotators": 1})),
    Work("bulk", "delete the new", act("delete", filter=_NEW)),
    Work("rename", "the commonest type", _rename("{entity}", "Term")),
    Work("rename", "merge two types", _rename("Name", "{entity}", merge=True)),
]


def time_job(caller: Caller, work: Work) -> Figures:
    """The seconds are those of the request and the job, and the memory is the worker's."""
    site, values = caller.site, None
    for call in work.first:
        values = caller.make(call, values)[1]
        site.inside("work")
    site.forget_texts()
    asking = caller.make(work.call, values)[0]
    megabytes = site.metered(*INSIDE, "work")["megabytes"]
    ran = site.last_answer()
    if set(ran["kinds"]) != {work.kind}:
        raise UserError(f"For the {work.name}, these ran: {', '.join(ran['kinds']) or 'none'}.")
    return {"seconds": asking + ran["seconds"], "megabytes": megabytes}
