"""What the tests of teamwork say and look up."""

import json

from annotator.models import Document, Job, Project
from annotator.services import importing
from mlcore import documents as plain
from mlcore.formats import Corpus
from workers import runner

REVIEW = "review/"


def work():
    """Run the queued jobs as a worker would, and give each one's parameters."""
    done = []
    while job := Job.objects.filter(state="queued").order_by("pk").first():
        runner.run(job.pk)
        job.refresh_from_db()
        assert job.state == "done", job.error
        done.append(job.parameters)
    return done


def configure(project, **settings):
    Project.objects.filter(pk=project.pk).update(**settings)
    project.refresh_from_db()


def add(project, *documents, **options):
    """Texts, or plain documents. Gives the stored ones."""
    first = project.documents.count()
    named = [
        plain.Document(f"added-{n:03}", one) if isinstance(one, str) else one
        for n, one in enumerate(documents, first)
    ]
    importing.import_corpus(project, Corpus(named), **{"gold": True, **options})
    return [project.documents.get(name=one.name) for one in named]


def mark(document, words, type_name="Material", key=None):
    start = document.text.index(words)
    fragments = [[start, start + len(words)]]
    return {
        "kind": "span",
        "id": key or words.split()[0],
        "type": type_name,
        "fragments": fragments,
    }


def link(source, target, type_name="Hyponym-of"):
    ends = {"source": source, "target": target}
    return {"kind": "relation", "id": f"{source}-{target}", "type": type_name, **ends}


def status_of(document):
    return Document.with_removed.get(pk=document.pk).status


def quoted(document, entries):
    """The spans, as sorted pairs of type and words."""
    spans = (entry for entry in entries if entry["kind"] == "span")
    return sorted((s["type"], document.text[slice(*s["fragments"][0])]) for s in spans)


def gold_of(document):
    gold = document.sets.filter(annotator=None).first()
    return gold and quoted(document, json.loads(gold.entries_json)["entries"])


def offer(state, type_name, words):
    """What an annotator said, in a review."""
    items = (item for item in state["suggestions"]["items"] if item["kind"] == "span")
    text = state["text"]
    return next(
        i for i in items if (i["type"], text[slice(*i["fragments"][0])]) == (type_name, words)
    )


def decide(reviewer, document, picked=(), rejected=()):
    """Each is a pair of a span's type and its words."""
    state = reviewer.fetch(document, REVIEW)
    now = {entry["id"]: entry for entry in state["entries"]}
    entries = [offer(state, *one) | {"origin": "accepted"} for one in picked]
    for item in (offer(state, *one) for one in rejected):
        entries.append({"kind": "rejection", "id": item["id"], "type": item["type"]})
    changes = [(now.get(entry["id"]), entry) for entry in entries]
    saved = reviewer.edit(document, state["revision"], *changes, mode=REVIEW)
    assert saved.status_code == 200, saved.text


def correct(admin, document, text):
    admin.post(f"{document.get_absolute_url()}text/", {"text": text})
    return document.project.documents.get(name=document.name)


def retype(admin, project, old, **fields):
    """Rename, merge or retire a span type."""
    admin.post(f"/projects/{project.pk}/schema/spans/rename/?name={old}", fields)
    work()
    project.refresh_from_db()


def restore(person, annotations, revision):
    url = f"{annotations.document.get_absolute_url()}history/{annotations.pk}/"
    return person.post(f"{url}?revision={revision}", follow=True).text


def approve(reviewer, document, **options):
    revision = reviewer.fetch(document, REVIEW)["revision"]
    return reviewer.send(document, "review/finish", revision=revision, **options)
