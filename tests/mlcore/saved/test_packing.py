"""What a model from elsewhere may and may not hold."""

import json
import random
import struct
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from mlcore.errors import UserError
from mlcore.recipes.options import Options
from mlcore.recipes.presets import PRESETS
from mlcore.saved import packing
from mlcore.saved.manifest import MANIFEST_NAME, Manifest, checksum, encode_manifest
from mlcore.saved.vetting import vetted
from mlcore.spans.crfsuite.checking import is_sound
from mlcore.spans.crfsuite.fitting import Job, Tagged, Tagger, fit_all

MANIFEST = Manifest(preset="quick", recipe=PRESETS["quick"], spacy_model="en_core_web_sm")
ROWS = [[b"word=zinc", b"first"], [b"word=oxide"], [b"word=melts"]]


@pytest.fixture
def read(tmp_path):
    def pack_and_read(listed, files, folder=""):
        manifest = replace(MANIFEST, checksums={name: checksum(b"{}") for name in listed})
        with zipfile.ZipFile(tmp_path / "m.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in {MANIFEST_NAME: encode_manifest(manifest), **files}.items():
                archive.writestr(folder + name, content)
        return packing.read_zip(tmp_path / "m.zip", "m.zip")[1]

    return pack_and_read


def test_a_model_that_was_zipped_again_in_its_folder_gives_only_what_it_lists(read):
    files = {"a.json": b"{}", "notes.txt": b"", "held-out.json": b"{}", ".DS_Store": b""}
    assert read(["a.json"], files, "my model/") == {"a.json": b"{}"}


@pytest.mark.parametrize("name", ["../a.json", "/a.json", "a.pkl", "held-out.json"])
def test_a_listed_name_must_be_a_plain_file_of_a_model(read, name):
    with pytest.raises(UserError, match="no file of a model"):
        read([name], {name: b"{}"})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "a.json is missing or damaged"),
        ({"a.json": b"[]"}, "a.json is missing or damaged"),
        ({MANIFEST_NAME: b"{"}, "manifest.json is missing or damaged"),
        ({MANIFEST_NAME: b'{"format": 9}'}, "newer Glossator"),
        ({"other/manifest.json": b"{}"}, "not one Glossator model"),
        ({"a.json": bytes(10_000)}, "GB unpacked"),
    ],
)
def test_a_zip_that_does_not_hold_what_it_says_is_refused(read, files, message, monkeypatch):
    monkeypatch.setattr(packing, "MOST_BYTES", 9_000)
    with pytest.raises(UserError, match=message):
        read(["a.json"], files)


@pytest.mark.parametrize("name", ["some_package", "/some/folder", "de_core_news_sm", "blank:x.y"])
def test_a_pipeline_that_is_not_the_site_s_is_refused(name):
    with pytest.raises(UserError, match="needs the spaCy pipeline"):
        vetted(replace(MANIFEST, spacy_model=name), {}, Options())


def test_folders_that_it_names_become_the_site_s_own():
    theirs = replace(MANIFEST, spacy_model="/theirs/en_core_web_sm")
    files = {"crfsuite.json": b'{"lexicon": {"wordnet": "/theirs"}}'}
    manifest, kept = vetted(theirs, files, Options(wordnet=Path("/ours")))
    assert manifest.spacy_model == "en_core_web_sm"
    assert json.loads(kept["crfsuite.json"]) == {"lexicon": {"wordnet": "/ours"}}
    with pytest.raises(UserError, match="needs WordNet"):
        vetted(theirs, files, Options())


def test_an_encoder_keeps_only_a_known_architecture_s_own_settings():
    def kept(**config):
        files = vetted(MANIFEST, {"encoder.json": json.dumps(config).encode()}, Options())[1]
        return json.loads(files["encoder.json"])

    plain = {"model_type": "bert", "hidden_act": "relu", "embedding_size": 8}
    assert kept(**plain, auto_map={"AutoModel": "a.B"}, name_or_path="a/b") == plain
    with pytest.raises(UserError, match="must be one of"):
        kept(model_type="timm_backbone")


@pytest.fixture(scope="module")
def weights():
    jobs = [Job(sequences, 0, 0.1, 10) for sequences in ([Tagged(ROWS, "BEO", 0)], [])]
    return fit_all(jobs, lambda fraction: None)


def test_crfsuite_s_own_files_are_sound_but_not_with_a_label_that_is_not_there(weights):
    assert all(map(is_sound, weights))
    damaged = bytearray(weights[0])
    struct.pack_into("<I", damaged, damaged.index(b"FEAT") + 20, 3)
    with pytest.raises(UserError, match="not a sound CRFsuite file"):
        vetted(MANIFEST, {"spans-0.crfsuite": bytes(damaged)}, Options())
    assert not any(is_sound(weights[0][:size]) for size in range(0, len(weights[0]), 7))


def test_a_damaged_crfsuite_file_is_refused_or_still_tags(weights):
    chance, refused = random.Random(0), 0
    places = [index for index, byte in enumerate(weights[0]) if byte]
    for _ in range(1000):
        damaged = bytearray(weights[0])
        damaged[min(chance.choice(places) + chance.randrange(4), len(damaged) - 1)] ^= 0x40
        if is_sound(bytes(damaged)):
            assert len(Tagger(bytes(damaged)).tag(ROWS)) == len(ROWS)
        else:
            refused += 1
    assert 200 < refused < 1000
