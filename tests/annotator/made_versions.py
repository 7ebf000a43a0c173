"""Versions whose twins said what a test chooses, so that no training is needed."""

import tempfile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from annotator.models import ModelVersion
from annotator.services import gold, importing, training, unchanged
from mlcore.annotations import Span
from mlcore.diff import Value
from mlcore.documents import Document
from mlcore.evaluation.outcomes import Claim, Match
from mlcore.evaluation.scoring import score
from mlcore.formats import Corpus
from mlcore.recipes.presets import PRESETS
from mlcore.recipes.systems import Advanced
from mlcore.saved.manifest import Manifest, write_folder
from mlcore.training.fingerprint import fingerprint
from mlcore.training.holdout import PREDICTIONS_NAME, encode_predictions, held_out_keys, text_key

ZINC = Span(id="T1", type="Material", fragments=((0, 10),), origin="imported")
ETCHING = Span(id="T2", type="Process", fragments=((17, 24),), origin="imported")


def add_gold(project, numbers, items=(ZINC, ETCHING), **how):
    documents = [Document(f"d{n}", f"Zinc oxide needs etching, try {n}.", items) for n in numbers]
    importing.import_corpus(project, Corpus(documents), gold=True, **how)


def add_doubt(document):
    place = (((0, 10),),)
    match = Match(Claim(place, Value("Material")), Claim(place, Value("Task")))
    return document.project.doubts.create(
        document=document,
        revision=1,
        kind=match.kind,
        confidence=0.9,
        match_json=msgspec.json.encode(match).decode(),
    )


def mislabelling(document):
    return tuple(replace(item, type="Task") for item in document.items)


def made_version(project, says=lambda document: document.items, preset="quick"):
    project.refresh_from_db()
    documents = list(gold.gold_documents(project))
    hidden = held_out_keys(document.text for document in documents)
    predictions = [(one, says(one)) for one in documents if text_key(one.text) in hidden]
    manifest = Manifest(
        preset=preset,
        recipe=PRESETS[preset],
        fingerprint=fingerprint(documents, project.schema),
        scores=score(predictions, project.schema),
        trained_on=len(documents),
        held_out=len(predictions),
    )
    setup = unchanged.setup(project, training.options_for(project, preset, Advanced()))
    version = ModelVersion(project=project, gold_stamp=gold.stamp(project), setup=setup)
    with tempfile.TemporaryDirectory() as folder:
        write_folder(Path(folder), manifest, {"weights": b"none"})
        Path(folder, PREDICTIONS_NAME).write_bytes(encode_predictions(predictions))
        training.store(version, Path(folder))
    training.register(version)
    return version
