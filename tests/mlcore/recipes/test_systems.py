"""Each of the papers' systems overfits a tiny corpus, and predicts the same once saved."""

import os
import random
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec.structs import replace as changed

from mlcore.analysis.parsing import analyse
from mlcore.analysis.pipelines import load_pipeline
from mlcore.annotations import Equivalence, Relation, Span, spans_of
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.evaluation.scoring import score
from mlcore.model import Model, load_model
from mlcore.recipes import systems
from mlcore.recipes.options import Options
from mlcore.recipes.systems import Advanced, recipe_for
from mlcore.relations.labels import labels_in, texterra_examples
from mlcore.relations.network import UNLINKED
from mlcore.relations.pairs import Pairs
from mlcore.spans.alignment import alignment_of
from mlcore.spans.crfsuite import ntnu, templates
from mlcore.spans.crfsuite.attributes import Attributes, Lexicon
from mlcore.spans.crfsuite.fitting import Job, Tagged, best_penalties
from mlcore.spans.crfsuite.sequences import job_for
from mlcore.spans.decoding import Candidate
from mlcore.spans.tags import marks_of
from mlcore.training import fitting
from mlcore.training import train as training
from tests.mlcore.encoder.tiny import save_tiny_encoder
from tests.mlcore.marked_text import SCHEMA, marked

WORDNET = Path(os.environ.get("GLOSSATOR_WORDNET", "/usr/share/wordnet"))
GOLD = [
    marked(
        f"We like {{Material light metals}} such as {{Material {metal}}} and use "
        f"{{Material {other}}} for {{Task cheap printing}}. "
        "The {Material wax} equals {Material paraffin}.",
        Relation(id="R1", type="Kind-of", source="T2", target="T1", roles=("Kind", "Class")),
        Equivalence(id="*1", type="Same", members=("T5", "T6")),
    )
    for metal in ("lithium", "sodium", "titanium", "magnesium")
    for other in ("water", "sand", "salt")
]


@pytest.fixture
def wordnet():
    if not WORDNET.is_dir():
        pytest.skip("WordNet is not installed")
    return WORDNET


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    text = " ".join(document.text for document in GOLD)
    return str(save_tiny_encoder(tmp_path_factory.mktemp("encoder"), text))


@pytest.fixture
def scores_of(tmp_path, monkeypatch, encoder):
    """Trains with narrow layers, and checks the saved model against the one in memory."""
    trained, to_files = [], Model.to_files
    monkeypatch.setattr(Model, "to_files", lambda model: trained.append(model) or to_files(model))

    def narrow(*choices):
        recipe = recipe_for(*choices)
        if not recipe.keeps_all_links:
            return recipe
        own = recipe.relations
        schedule = changed(own.schedule, least_steps=80, learning_rate=0.01)
        sizes = {"hidden_size": 48, "attention_size": 16, "lstm_size": own.lstm_size // 40}
        own = changed(own, filters=((2, 16), (3, 16)), schedule=schedule, **sizes)
        return changed(recipe, relations=own)

    monkeypatch.setattr(fitting, "recipe_for", narrow)

    def run(given=None, wordnet=None, twin=False, **choices):
        options = Options(
            preset="classic",
            encoder=encoder,
            advanced=Advanced(**{"vectors": "static"} | choices),
            wordnet=wordnet,
            terms=("light metals",),
            twin=twin,
        )
        training.train(GOLD, SCHEMA, tmp_path, options)
        predicted = list(load_model(tmp_path).annotate(GOLD, given=given))
        assert predicted == list(trained[-1].annotate(GOLD, given=given))
        return score(zip(GOLD, predicted, strict=True), SCHEMA)

    return run


@pytest.mark.parametrize("system", ["ntnu-1", "ntnu-2", "ntnu-3"])
def test_an_ntnu_system_with_the_pairwise_classifier_overfits(scores_of, wordnet, system):
    scores = scores_of(spans=system, relations="pairwise", wordnet=wordnet, twin=True)
    assert scores.overall.recall == scores.relations.f1 == 1
    # System 1 never sees a sentence without a Task, so it may find one there.
    assert scores.spans.precision > (0.99 if system == "ntnu-2" else 0.8)


def test_a_tuned_system_overfits_without_wordnet(scores_of):
    assert scores_of(spans="ntnu-2", relations="pairwise", tune="yes").overall.f1 == 1


@pytest.mark.parametrize(
    "choices",
    [
        *(
            {"relations": network, "input": kind}
            for network in ("cnn", "bilstm", "bilstm-attention")
            for kind in ("path", "sentence")
        ),
        {"relations": "scnn", "vectors": "fasttext-100", "filter": "yes"},
        {"relations": "scnn", "extraction": "two-step", "twin": True},
    ],
    ids=lambda choices: " ".join(map(str, choices.values())),
)
def test_a_texterra_network_overfits(scores_of, choices):
    assert scores_of(given="spans", negatives="100", **choices).relations.f1 == 1


def test_a_given_pair_of_spans_without_words_is_still_named(scores_of, tmp_path):
    scores_of(relations="scnn")
    spans = [Span(id=f"T{at}", type="Material", fragments=((at, at + 1),)) for at in (3, 4)]
    pair = Relation(id="R1", type="Kind-of", source="T3", target="T4")
    blank = Document("a", "Tin  cries", (*spans, pair))
    (items,) = load_model(tmp_path).annotate([blank], given="pairs")
    assert len(items) == 3


def test_the_networks_have_the_paper_s_sizes():
    cnn, lstm = (recipe_for("classic", Advanced(relations=n)).relations for n in ("scnn", "bilstm"))
    assert (cnn.filters, cnn.hidden_size) == (((2, 50), (3, 200), (4, 50)), 900)
    assert (lstm.attention_size, lstm.lstm_size, lstm.hidden_size) == (400, 1000, 1000)


@pytest.mark.parametrize(
    ("preset", "choices", "message"),
    [
        ("quick", {"tune": "yes"}, "Tuning is for CRFsuite"),
        ("quick", {"negatives": "20"}, "is for Texterra's networks"),
        ("quick", {"relations": "scnn", "input": "sentence"}, "choose cnn"),
        ("thorough", {"spans": "ntnu-1"}, "do not fine-tune"),
    ],
)
def test_choices_that_would_be_ignored_are_refused(preset, choices, message):
    with pytest.raises(UserError, match=message):
        recipe_for(preset, Advanced(**choices))


def test_every_offered_value_makes_a_recipe_of_its_own():
    for name, _, _, values in systems.choices():
        chosen = (Advanced(**{"relations": "cnn", name: value}) for value in values)
        assert len({recipe_for("classic", one) for one in chosen}) == len(values) > 1


def analysed(document, pipeline="en_core_web_sm"):
    return next(analyse([document], load_pipeline(pipeline)))


def test_attributes_come_from_wordnet_the_terms_and_the_other_documents(wordnet):
    one, other = (analysed(marked(text)) for text in ("{Task Iron} oxide rusts.", "Iron bends."))
    lexicon = Lexicon.of([(one, marks_of(one)), (other, [])], ["IRON  oxide"], wordnet)
    wanted = [templates.Template(name, 0, 1) for name in ("hypernyms", "term", "marked", "word+")]
    first = Attributes(one, lexicon, marks_of(one)).rows(wanted)[0]
    assert {b"0hypernyms=substance.n.01", b"0term=B", b"1term=I", b"0word+=Iron oxide"} < set(first)
    assert b"0marked=True" not in first
    assert b"0marked=True" in Attributes(other, lexicon, []).rows(wanted)[0]


def test_system_1_drops_the_sentences_without_the_type():
    analysis = analysed(marked("Tin melts. It rains."), "blank:en")
    recipe = recipe_for("classic", Advanced(spans="ntnu-1")).spans
    job = job_for([analysis], [[[]] * 6], [list("BOOOOO")], recipe, spare=None)
    assert [one.tags for one in job.sequences] == ["BOO"]


@pytest.mark.parametrize(("found", "expected"), [((0, 2), [0, 2, 4]), ((0,), [0])])
def test_a_phrase_that_is_marked_in_most_places_is_marked_in_all(found, expected):
    analysis = analysed(marked("Tin, tin and tin"), "blank:en")
    spans = [Candidate("Material", range(index, index + 1), 0.8) for index in found]
    assert [span.tokens[0] for span in ntnu.made_consistent(analysis, spans)] == expected


def test_tuning_drops_a_penalty_that_hides_rare_words():
    # Each word is seen a few times, and only it tells the tag. Most tokens are outside.
    sequences = [
        Tagged([[b"bias", f"{tag}{number % 12}".encode()]], tag, number // 12)
        for number in range(36)
        for tag in "BOOOO"
    ]
    assert best_penalties(Job(sequences, 1.0, 5.0, 30)) == (0.0, 0.1)


def test_negatives_are_reflections_and_a_share_of_the_other_pairs():
    document = GOLD[0]
    pairs = Pairs(analysed(document, "blank:en"), spans_of(document.items))

    def negatives(share):
        found = texterra_examples(pairs, labels_in(GOLD, SCHEMA), SCHEMA, share, random.Random(0))
        return {(one.source.id, one.target.id) for one in found if one.permitted == (UNLINKED,)}

    assert negatives(0) == {("T1", "T2")}
    assert negatives(1) == {("T1", "T2"), ("T1", "T3"), ("T3", "T1"), ("T2", "T3"), ("T3", "T2")}


def test_the_path_and_the_sentence_flag_their_tokens():
    document = marked("The {Material strong acid} slowly dissolves the {Material metal}.")
    pairs = Pairs(analysed(document), document.items)
    path, sentence = (pairs.describe(*document.items, kind) for kind in ("path", "sentence"))
    assert (list(path.parts[0]), path.flags) == ([1, 2, 4, 6], ([5, 5, 4, 2],))
    assert sentence.flags == ([0, 1, 1, 0, 0, 0, 2, 0],)


def test_the_alignment_report_counts_what_tags_cannot_hold():
    document = marked("A {Task fos}sil, {Task big {Task cat}} and {Material tin}.")
    report = alignment_of([analysed(replace(document, name="a"), "blank:en")], SCHEMA)
    assert (report.spans, [span.id for _, span in report.misaligned]) == (4, ["T1"])
    assert (report.best.tp, report.best.fp, report.best.fn) == (2, 1, 2)
