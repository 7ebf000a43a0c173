from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from mlcore.analysis.abbreviations import definitions
from mlcore.analysis.cache import Cache
from mlcore.analysis.parsing import analyse
from mlcore.analysis.pipelines import load_pipeline
from mlcore.documents import Document


def analysed(text):
    (analysis,) = analyse([Document("a", text)], load_pipeline("blank:en"))
    return analysis


def sentences_of(text):
    analysis = analysed(text)
    return [text[slice(*analysis.offsets(sentence))] for sentence in analysis.sentences]


@settings(derandomize=True, deadline=None)
@given(st.text("aZ1.[( \t\r\n\u00a0𝛼水\u0301"))
def test_tokens_slice_the_text_and_sentences_cover_them(text):
    analysis = analysed(text)
    assert all(text[token.start : token.end] == token.text for token in analysis.tokens)
    assert "".join(token.text for token in analysis.tokens) == "".join(text.split())
    covered = [index for sentence in analysis.sentences for index in sentence]
    assert covered == list(range(len(analysis.tokens)))


def test_a_line_break_ends_a_sentence_unless_it_only_wraps_one():
    text = "Add the\r\nbuffer\r\nMix well\n\nthen wait"
    assert sentences_of(text) == ["Add the\r\nbuffer", "Mix well", "then wait"]


def test_a_full_stop_is_parted_from_a_unit_but_not_from_an_abbreviation():
    tokens = analysed("Grow E. coli at 37C. Spin, e.g. at 400 g.").tokens
    assert (
        " ".join(token.text for token in tokens) == "Grow E. coli at 37C . Spin , e.g. at 400 g ."
    )


def test_a_text_too_long_for_spacy_is_read_to_its_end():
    sentence = "Polytetrafluoroethylene" * 4 + " melts."
    assert sentences_of(f"{sentence} " * 10_500) == [sentence] * 10_500


def test_documents_are_taken_a_batch_at_a_time():
    endless = (Document(str(number), "Zinc melts.") for number in count())
    assert next(analyse(endless, load_pipeline("blank:en"))).document.name == "0"


def test_an_analysis_comes_back_whole_from_the_cache(tmp_path, monkeypatch):
    pipeline, cache = load_pipeline("en_core_web_sm"), Cache(tmp_path)
    old, new = Document("a", "The zinc melts. It rusts\nMix well"), Document("b", "Tin bends.")
    (plain,) = analyse([old], pipeline, cache, parse=False)
    (parsed,) = analyse([old], pipeline, cache)
    assert plain.sentences == plain.blocks == parsed.blocks == [range(6), range(6, 8)]
    assert [token.head for token in parsed.tokens[1:4]] == [2, None, 2]
    assert list(analyse([new, old], pipeline, cache))[1] == parsed
    monkeypatch.setattr(pipeline.nlp, "make_doc", None)
    assert list(analyse([old], pipeline, cache)) == [parsed]


def test_an_abbreviation_is_matched_with_its_phrase():
    analysis = analysed("We grew carbon nanotubes (CNTs) on foil (Cu).")
    assert list(definitions(analysis)) == [("CNTs", range(2, 4))]
