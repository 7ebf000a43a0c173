"""Each preset from end to end, on a corpus small enough to learn by heart."""

import json
import shutil
from dataclasses import replace
from hashlib import sha256
from itertools import product
from pathlib import Path

import fasttext
import msgspec
import pytest
from msgspec.structs import replace as changed

from mlcore.analysis.cache import Cache
from mlcore.annotations import Equivalence, Event, Item, Relation, spans_of, with_ids
from mlcore.documents import Document
from mlcore.edits import loose_ids
from mlcore.encoder.network import TokenEncoder
from mlcore.errors import UserError
from mlcore.evaluation.scoring import Counts, score
from mlcore.links import links_of
from mlcore.model import load_model
from mlcore.networks.losses import POINTS
from mlcore.recipes.options import Options
from mlcore.recipes.presets import PRESETS
from mlcore.recipes.settings import FastTextRecipe
from mlcore.saved.manifest import MANIFEST_NAME, read_manifest
from mlcore.schema import Ends, RelationType, Schema, SpanType
from mlcore.training.holdout import PREDICTIONS_NAME, is_held_out
from mlcore.training.train import train
from tests.mlcore.encoder.tiny import save_tiny_encoder
from tests.mlcore.marked_text import SCHEMA, marked, toy_corpus

GOLD = toy_corpus()
PLAIN = Options(preset="hasty classic", spacy_model="blank:en")
QUICK = replace(PLAIN, preset="hasty quick")
both_crfs = pytest.mark.parametrize("options", [PLAIN, QUICK], ids=["classic", "quick"])


def hasty(settings, steps):
    schedule = changed(settings.schedule, epochs=1, least_steps=steps)
    return changed(settings, schedule=schedule)


@pytest.fixture(scope="module", autouse=True)
def hasty_presets(tmp_path_factory):
    """The presets with few steps, and with an encoder that is tiny and random."""
    words = " ".join(document.text for document in GOLD) + " Batch was cooled study for printing"
    tiny = str(save_tiny_encoder(tmp_path_factory.mktemp("encoder"), words))
    quick, thorough, classic = (PRESETS[name] for name in ("quick", "thorough", "classic"))
    heads = {"spans": hasty(quick.spans, 70), "relations": hasty(quick.relations, 50)}
    tuned = changed(thorough.vectors, name=tiny, tuning=hasty(thorough.vectors.tuning, 4))
    recipes = {
        "quick": changed(quick, vectors=changed(quick.vectors, name=tiny), **heads),
        "thorough": changed(thorough, vectors=tuned, **heads),
        "classic": changed(
            classic, vectors=FastTextRecipe(size=8), relations=hasty(classic.relations, 50)
        ),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, recipe in recipes.items():
            patch.setitem(PRESETS, f"hasty {name}", recipe)
        yield


@pytest.fixture(scope="module", params=["quick", "hasty thorough", "classic"])
def trained(request, tmp_path_factory):
    folder, reports = tmp_path_factory.mktemp("model"), []
    options = Options(preset=request.param)
    manifest = train(GOLD, SCHEMA, folder, options, progress=lambda *one: reports.append(one))
    return folder, manifest, reports


@pytest.fixture(scope="module")
def model(trained):
    return load_model(trained[0])


def scores_on(documents, model, **how):
    return score(zip(documents, model.annotate(documents, **how), strict=True), model.schema)


def test_the_saved_model_knows_its_gold_by_heart(model):
    assert scores_on(GOLD, model).overall == Counts(tp=12 * len(GOLD))


def test_the_manifest_describes_the_training(trained):
    folder, manifest, _ = trained
    assert read_manifest(folder) == manifest
    assert manifest.trained_on == len(GOLD)
    assert manifest.held_out == sum(is_held_out(document.text) for document in GOLD) > 0
    assert manifest.scores.overall.support == 12 * manifest.held_out
    assert manifest.labels.relations == ("Kind-of", "Same", "Theme")
    assert manifest.notes == ()
    assert {path.suffix for path in folder.iterdir()} <= {".json", ".crfsuite", ".safetensors"}


def test_the_twin_s_predictions_are_kept_and_give_the_scores(trained):
    folder, manifest, _ = trained
    said = msgspec.json.decode((folder / PREDICTIONS_NAME).read_bytes(), type=dict[str, list[Item]])
    held_out = [document for document in GOLD if is_held_out(document.text)]
    pairs = [(one, said[sha256(one.text.encode()).hexdigest()]) for one in held_out]
    assert score(pairs, SCHEMA) == manifest.scores


def test_each_network_and_its_twin_report_a_loss_curve(tmp_path):
    seen = []
    train(GOLD, SCHEMA, tmp_path, replace(PLAIN, preset="hasty thorough"), curves=seen.append)
    curves = {(curve.name, curve.twin): curve.losses for curve in seen[-1]}
    assert set(curves) == set(product(("Spans", "Relations", "Fine-tuning"), (False, True)))
    assert len(curves["Spans", False]) == POINTS
    assert curves["Spans", False][-1] < curves["Spans", False][0] / 2


def test_progress_rises_to_the_end(trained):
    fractions = [fraction for fraction, _ in trained[2]]
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)


def test_suggestions_are_whole_items_of_each_kind(model):
    (items,) = model.annotate([Document("new", GOLD[0].text)])
    assert {type(item) for item in items} > {Relation, Event, Equivalence}
    assert all(item.origin == "suggested" and 0 < item.confidence <= 1 for item in items)
    (event,) = (item for item in items if isinstance(item, Event))
    assert len(event.role_confidences) == len(event.arguments) == 2
    assert len({item.id for item in items}) == len(items)
    assert not loose_ids({item.id: item for item in items})


def test_suggestions_obey_the_current_schema(model):
    only_tasks = RelationType(name="Kind-of", allowed=(Ends(sources=("Task",)),))
    schema = Schema(
        spans=(SpanType(name="Material"), SpanType(name="Heat")),
        relations=(only_tasks, RelationType(name="Same", symmetric=True)),
    )
    (items,) = model.annotate(GOLD[:1], schema)
    assert {item.type for item in spans_of(items)} == {"Material", "Heat"}
    assert [(type(item), item.type) for item in items if item not in spans_of(items)] == [
        (Relation, "Same")
    ]


def test_given_spans_come_back_unchanged_whatever_their_ids(model):
    spans = [with_ids(span, lambda old: old.replace("T", "R")) for span in spans_of(GOLD[0].items)]
    (items,) = model.annotate([replace(GOLD[0], items=tuple(spans))], given="spans")
    assert spans_of(items) == spans
    assert len({item.id for item in items}) == len(items)
    assert score([(GOLD[0], items)], SCHEMA).relations == Counts(tp=4)


def test_each_given_pair_gets_one_type_and_keeps_its_direction(model):
    pairs = [("T2", "T1"), ("T1", "T8"), ("T7", "T6")]
    untyped = [Relation(id=f"R{a}", type="Pair", source=a, target=b) for a, b in pairs]
    document = replace(GOLD[0], items=(*spans_of(GOLD[0].items), *untyped))
    (items,) = model.annotate([document], given="pairs")
    ends = {
        item.members if isinstance(item, Equivalence) else (item.source, item.target): item.type
        for item in items
        if isinstance(item, Relation | Equivalence)
    }
    assert sorted(ends) == sorted(pairs)
    assert ends["T2", "T1"] == "Kind-of"


def test_awkward_texts_each_get_their_result_in_order(model):
    lead = "\ufeff𝛼 \x00 \ud800\u00a0\r\n\r\n"
    texts = ["", " \n", lead + GOLD[0].text, "(" * 3500, "wax " * 800]
    results = list(model.annotate(Document("a", text) for text in texts))
    assert len(results) == len(texts)
    assert results[:2] == [(), ()]
    found = {span.quote(texts[2]) for span in spans_of(results[2])}
    assert found >= {span.quote(GOLD[0].text) for span in spans_of(GOLD[0].items)}


@pytest.mark.parametrize("damage", ["cut", "remove"])
def test_damage_to_any_file_is_a_clear_error(trained, tmp_path, damage):
    for name in (MANIFEST_NAME, *trained[1].checksums):
        shutil.copytree(trained[0], tmp_path, dirs_exist_ok=True)
        path = tmp_path / name
        if damage == "cut":
            path.write_bytes(path.read_bytes()[:-9])
        else:
            path.unlink()
        with pytest.raises(UserError, match=f"{path.name} is missing or damaged"):
            load_model(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99, "recipe": 1}, "newer Glossator"),
        ({"checksums": {}}, "damaged"),
        ({"recipe": {"description": "", "vectors": {"type": "fasttext"}}}, "damaged"),
        ({"spacy_model": "moved-away"}, "moved-away is not installed"),
    ],
)
def test_a_manifest_that_cannot_be_followed_is_a_clear_error(trained, tmp_path, change, message):
    shutil.copytree(trained[0], tmp_path, dirs_exist_ok=True)
    path = tmp_path / MANIFEST_NAME
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(UserError, match=message):
        load_model(tmp_path)


@both_crfs
def test_without_a_parser_both_models_still_learn_and_the_manifest_says_so(tmp_path, options):
    manifest = train(GOLD, SCHEMA, tmp_path, replace(options, spacy_model="en_nowhere"))
    assert manifest.spacy_model == "blank:en"
    assert "en_nowhere could not be found" in manifest.notes[0]
    assert scores_on(GOLD, load_model(tmp_path)).overall == Counts(tp=12 * len(GOLD))


@pytest.mark.parametrize("preset", ["hasty classic", "hasty quick", "hasty thorough"])
def test_the_same_gold_and_seed_give_the_same_files_in_any_order(tmp_path, preset):
    options, cache = replace(PLAIN, preset=preset), Cache(tmp_path / "cache")
    one = train(GOLD, SCHEMA, tmp_path / "one", options, cache=cache)
    assert train(GOLD[::-1], SCHEMA, tmp_path / "two", options, cache=cache) == one
    other = train(GOLD, SCHEMA, tmp_path / "other", replace(options, seed=1))
    assert other.checksums != one.checksums


def test_a_text_passes_through_the_encoder_once_for_all_versions(tmp_path, monkeypatch):
    cache, new = Cache(tmp_path / "cache"), Document("new", "We like metals such as tin (Sn).")
    train(GOLD, SCHEMA, tmp_path / "one", QUICK, cache=cache)
    first = load_model(tmp_path / "one", cache=cache)
    read, forward = [], TokenEncoder.forward

    def counted(encoder, passages):
        read.extend(len(passage.tokens) for passage in passages)
        return forward(encoder, passages)

    monkeypatch.setattr(TokenEncoder, "forward", counted)
    list(first.annotate([new]))
    train(GOLD[1:], SCHEMA, tmp_path / "two", QUICK, cache=cache)
    list(load_model(tmp_path / "two", cache=cache).annotate([new, *GOLD]))
    # The other passage is the two words on which an encoder is tried when it is fetched.
    assert read == [10, 2]


def test_a_model_outlives_its_encoder_s_folder_and_thorough_changes_the_weights(tmp_path):
    folder = save_tiny_encoder(tmp_path / "encoder", GOLD[0].text)
    frozen, tuned = (
        train(GOLD, SCHEMA, tmp_path / name, replace(PLAIN, preset=name, encoder=str(folder)))
        for name in ("hasty quick", "hasty thorough")
    )
    shutil.rmtree(folder)
    assert frozen.recipe.encoder.name == str(folder)
    assert frozen.checksums["encoder.safetensors"] != tuned.checksums["encoder.safetensors"]
    assert scores_on(GOLD, load_model(tmp_path / "hasty quick")).spans.f1 > 0.9


def test_a_long_document_is_annotated_to_its_end(model):
    text = " ".join(document.text for document in GOLD * 8)
    (items,) = model.annotate([Document("long", text)])
    tasks = [span for span in spans_of(items) if span.type == "Task"]
    assert len(tasks) == 8 * len(GOLD)
    assert tasks[-1].end == len(text) - 1


@both_crfs
def test_the_twin_never_sees_held_out_documents_but_the_saved_model_does(tmp_path, options):
    gold = []
    for number in range(40):
        text = f"Batch {number} was cooled."
        name = "Secret" if is_held_out(text) else "../näme/*"
        gold.append(marked(f"{{{name} Batch {number}}} was cooled."))
    schema = Schema(spans=tuple(SpanType(name=name) for name in ("Secret", "../näme/*", "Unused")))
    awkward = [Document("empty", "", ()), Document("unannotated", "Batch 1 was cooled.")]
    manifest = train(gold + awkward, schema, tmp_path, options)
    assert manifest.scores.span_types["Secret"] == Counts(fn=manifest.held_out)
    assert manifest.labels.spans == ("../näme/*", "Secret")
    assert manifest.trained_on == 41
    assert manifest.notes[-1].endswith("none is suggested: Unused.")
    with pytest.raises(UserError, match="no relations"):
        load_model(tmp_path).annotate(gold, given="pairs")


@both_crfs
def test_older_gold_is_no_evidence_against_a_type_added_later(tmp_path, options):
    older = frozenset({"Material"})
    gold = [
        marked(f"We study {{Material wax}} for printing in {year}.", complete_for=older)
        for year in range(1900, 1960)
    ] + [
        marked(f"We study {{Material wax}} for {{Task printing}} in {year}.")
        for year in range(1960, 1965)
    ]
    train(gold, SCHEMA, tmp_path, options)
    (items,) = load_model(tmp_path).annotate(gold[:1])
    assert [item.confidence > 0.3 for item in items if item.type == "Task"] == [True]


def test_a_type_that_only_partial_gold_has_is_suggested_only_on_its_phrases(tmp_path):
    gold = [
        marked(f"We study {{Material wax}} in {year}.", complete_for=frozenset({"Material"}))
        for year in range(1900, 1912)
    ] + [marked("It helps {Task laser printing} a lot.", complete_for=frozenset())]
    train(gold, SCHEMA, tmp_path, PLAIN)
    text = "We study wax in 1950. It helps many trades and Laser printing."
    (items,) = load_model(tmp_path).annotate([Document("new", text)])
    assert [item.quote(text) for item in items if item.type == "Task"] == ["Laser printing"]
    assert "wax" in [item.quote(text) for item in items if item.type == "Material"]


@pytest.mark.parametrize("preset", ["hasty classic", "hasty thorough"])
def test_wholly_partial_gold_names_given_pairs_but_finds_none(tmp_path, preset):
    gold = [replace(document, complete_for=frozenset()) for document in GOLD]
    notes = " ".join(train(gold, SCHEMA, tmp_path, replace(PLAIN, preset=preset)).notes)
    model = load_model(tmp_path)
    assert "does not suggest them: Kind-of, Same, Theme" in notes
    assert "too high" in notes
    assert scores_on(GOLD, model).spans.recall > 0.8
    assert not any(links_of(items, SCHEMA) for items in model.annotate(GOLD, given="spans"))
    assert scores_on(GOLD, model, given="pairs").relations.f1 == 1


@pytest.mark.parametrize(
    ("gold", "options", "message"),
    [
        (GOLD[:7], PLAIN, "3 more"),
        ([replace(document, items=()) for document in GOLD], PLAIN, "no spans"),
        (GOLD, replace(PLAIN, preset="fancy"), "Choose from quick"),
        (GOLD, replace(QUICK, encoder="/no/such/folder"), "not a folder.*classic preset"),
        (GOLD, replace(QUICK, encoder=str(Path(__file__).parent)), "cannot be used as an encoder"),
        (GOLD, replace(PLAIN, device="tpu"), "no device called"),
        (GOLD, replace(PLAIN, device="cuda:99"), "not available"),
        (GOLD, replace(PLAIN, spacy_model="blank:klingon"), "no tokenizer"),
    ],
)
def test_training_that_cannot_work_says_why_and_writes_nothing(tmp_path, gold, options, message):
    with pytest.raises(UserError, match=message):
        train(gold, SCHEMA, tmp_path, options)
    assert not list(tmp_path.iterdir())


def test_a_model_outlives_the_bin_file_that_gave_its_vectors(tmp_path, word_vectors):
    train(GOLD, SCHEMA, tmp_path / "model", replace(PLAIN, word_vectors=word_vectors))
    word_vectors.unlink()
    words = msgspec.json.decode((tmp_path / "model" / "vectors.json").read_bytes())["words"]
    assert {"graphene", "lithium"} <= set(words)
    assert scores_on(GOLD, load_model(tmp_path / "model"), given="pairs").relations.f1 == 1


@pytest.mark.parametrize(("size", "message"), [(0, "not a fastText"), (200, "cut short")])
def test_a_broken_bin_file_is_refused(tmp_path, word_vectors, size, message):
    word_vectors.write_bytes(word_vectors.read_bytes()[:size])
    with pytest.raises(UserError, match=message):
        train(GOLD, SCHEMA, tmp_path / "model", replace(PLAIN, word_vectors=word_vectors))


@pytest.fixture
def word_vectors(tmp_path):
    corpus, path = tmp_path / "corpus.txt", tmp_path / "vectors.bin"
    corpus.write_text("graphene grows on copper foil\n" * 50)
    vectors = fasttext.train_unsupervised(str(corpus), dim=12, bucket=500, thread=1, verbose=0)
    vectors.save_model(str(path))
    return path
