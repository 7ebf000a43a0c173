"""Search, consistency, and fixes in bulk."""

import io

import pytest
from django.core.management import call_command

from annotator.models import Job, Mention
from annotator.services import indexing, jobs, projects
from mlcore.annotations import Relation
from tests.annotator.team import add, gold_of, mark, quoted, work
from tests.mlcore.marked_text import marked
from workers import runner

HYPONYM = Relation(id="R1", type="Hyponym-of", source="T1", target="T2")


@pytest.fixture
def oxides(project):
    return add(
        project,
        marked("{Material Zinc\noxide} is a {Material powder}.", HYPONYM, name="a"),
        marked("Dry the {Material zinc oxide}, not zinc-oxide or zinc oxides.", name="b"),
        marked("{Process Zinc oxide }makes a {Task film}.", HYPONYM, name="c"),
        marked("We sell zinc oxide and {Material zinc oxide films}.", name="d"),
    )


def found(person, project, **query):
    """Each hit's document and marked words."""
    groups = person.get(f"/projects/{project.pk}/search/", query).context["groups"]
    return [
        (document.name, *(text for text, first, second in row.pieces if first or second))
        for document, rows, _ in groups
        for row in rows
    ]


def test_words_are_found_whole_in_any_case_and_over_line_ends(project, oxides, annotator):
    add(projects.create("Other"), "Zinc oxide.")
    hits = found(annotator, project, phrase=" ZINC  oxide")
    assert [name for name, _ in hits] == ["a", "b", "c", "d", "d"] and hits[0][1] == "Zinc\noxide"
    assert found(annotator, project, phrase="zinc-oxide") == [("b", "zinc-oxide")]


@pytest.mark.parametrize(
    "words", ["Größe", "墨烯", 'a "b" OR c*', "50%_x", "ΑΛΦΑ", "x" * 100, "😀 up"]
)
def test_any_words_are_found_and_none_is_taken_for_syntax(project, annotator, words):
    add(project, f"石 {words} 是")
    assert found(annotator, project, phrase=words.lower()) == [("added-003", words)]


def test_annotations_are_found_by_each_filter(project, oxides, documents, reviewer, annotator):
    annotator.edit(documents.zinc, 0, (None, mark(documents.zinc, "Zinc")))
    assert found(reviewer, project, type="Material", phrase="films") == [("d", "zinc oxide films")]
    assert [hit[0] for hit in found(reviewer, project, relation="Hyponym-of")] == ["a", "c"]
    assert found(reviewer, project, relation="Hyponym-of", type="Task") == [
        ("c", "Zinc oxide ", "film")
    ]
    assert found(reviewer, project, relation="Hyponym-of", phrase="powder")[0][0] == "a"
    assert found(reviewer, project, whose=annotator.user.pk) == [("zinc", "Zinc")]
    assert found(reviewer, project, status="started") == [("zinc", "Zinc")]
    assert found(reviewer, project, whose="gold", origin="imported") == [("tin", "Tin")]
    annotator.do(documents.zinc)
    assert found(reviewer, project, whose=annotator.user.pk) == []


def test_an_annotator_finds_no_annotation_but_their_own(
    project, oxides, documents, annotator, teammate
):
    teammate.edit(documents.zinc, 0, (None, mark(documents.zinc, "Zinc")))
    annotator.edit(documents.iron, 0, (None, mark(documents.iron, "Iron")))
    assert found(annotator, project, type="Material") == [("iron", "Iron")]
    for query in ({"whose": "gold"}, {"whose": teammate.user.pk}, {"relation": "Hyponym-of"}):
        assert found(annotator, project, **query) == []
    groups = annotator.get(f"/projects/{project.pk}/search/?phrase=zinc").context["groups"]
    assert groups and not any(row.labels for _, rows, _ in groups for row in rows)


def test_a_large_import_is_indexed_by_a_job_and_pages_hold_each_hit_once(project, annotator):
    add(project, *(f"Lead {n} and lead." for n in range(230)))
    url = f"/projects/{project.pk}/search/?phrase=lead"
    assert "still being indexed" in annotator.get(url).text
    work()
    names, after = [], 0
    while after is not None:
        page = annotator.get(f"{url}&after={after}").context["page"]
        names += [document.name for document, _ in page.found]
        after = page.after
    assert len(names) == len(set(names)) == 230


def test_indexing_gives_way_to_a_job_that_a_person_waits_for(project):
    add(project, *(marked("Tin melts.", name=f"tin {n}") for n in range(2 * indexing.AT_ONCE)))
    index, report = indexing.request(project), jobs.enqueue(project, Job.Kind.AGREEMENT, {})
    runner.run(index.pk)
    assert indexing.is_behind(project) and indexing.request(project).pk > report.pk
    work()
    assert not indexing.is_behind(project)


def test_the_index_can_be_made_again(project, oxides, reviewer):
    before = found(reviewer, project, phrase="zinc", type="Material")
    Mention.objects.all().delete()
    call_command("reindex", stdout=io.StringIO())
    assert found(reviewer, project, phrase="zinc", type="Material") == before != []
    assert project.type_counts.get(type="Task").count == 1


def test_uneven_phrases_are_listed_previewed_fixed_and_the_fix_undone(project, oxides, reviewer):
    base = f"/projects/{project.pk}/search/"
    reviewer.get(f"{base}consistency/")
    work()
    result = reviewer.get(f"{base}consistency/").context["result"]
    row = {"phrase": "Zinc oxide", "labels": [["Material", 2], ["Process", 1]], "unmarked": 1}
    assert result["mixed"]["rows"] == result["partial"]["rows"] == [row]

    before = [gold_of(one) for one in oxides]
    rows = reviewer.get(f"{base}phrase/?phrase=zinc+oxide").context["rows"]
    places = [row["place"].key for row in rows if row["changes"]]
    assert len(places) == 2 and [gold_of(one) for one in oxides] == before
    reviewer.post(f"{base}phrase/?phrase=zinc+oxide&to=Material", {"places": places})
    assert gold_of(oxides[2]) == [("Material", "Zinc oxide "), ("Task", "film")]
    assert gold_of(oxides[3]) == [("Material", "zinc oxide"), ("Material", "zinc oxide films")]
    assert HYPONYM in oxides[2].sets.get().items

    reviewer.post(f"{base}fixes/{project.fixes.get().pk}/")
    assert [gold_of(one) for one in oxides] == before


def test_an_undo_leaves_what_was_changed_since_and_says_so(project, oxides, admin):
    url = f"/projects/{project.pk}/search/phrase/?phrase=zinc+oxide&to=:none"
    admin.do(oxides[1], mark(oxides[1], "zinc oxide"))
    rows = [row for row in admin.get(url).context["rows"] if row["changes"]]
    assert [row["lost"] for row in rows] == [1, 0, 1]
    admin.post(url, {"places": [row["place"].key for row in rows]})
    assert quoted(oxides[1], admin.fetch(oxides[1])["entries"]) == []
    admin.do(oxides[0])
    page = admin.post(f"/projects/{project.pk}/search/fixes/{project.fixes.get().pk}/", follow=True)
    assert "but for 1 document" in page.text
    assert gold_of(oxides[0]) == [] and len(gold_of(oxides[2])) == 2
