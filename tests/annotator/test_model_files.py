"""Downloading a version, and loading it into another project."""

import io
import subprocess
import sys
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import Job, ModelVersion
from annotator.services import gold, projects, training
from mlcore.recipes.options import Options
from mlcore.training.holdout import PREDICTIONS_NAME, is_held_out
from mlcore.training.train import train
from tests.annotator.made_versions import add_gold
from tests.site import ROOT
from workers import runner
from workers.handlers.suggesting import suggestion_sets

USE_ALONE = """
import sys
sys.modules["django"] = sys.modules["celery"] = None  # Importing either now fails.
from pathlib import Path
from mlcore.documents import Document
from mlcore.model import load_model

(items,) = load_model(Path(sys.argv[1])).annotate([Document("new", "Zinc oxide needs etching.")])
print(*sorted(item.type for item in items))
"""


def load(admin, project, content, **choices):
    upload = SimpleUploadedFile("model.zip", content)
    admin.post(f"/projects/{project.pk}/models/load/", {"upload": upload, **choices})
    runner.run(project.jobs.latest("pk").pk)
    return project.jobs.latest("pk")


def test_a_download_works_alone_and_in_another_project_with_no_scores(project, admin, tmp_path):
    add_gold(project, range(30))
    documents, version = list(gold.gold_documents(project)), ModelVersion(project=project)
    train(documents, project.schema, tmp_path / "model", Options("classic", "blank:en"))
    training.store(version, tmp_path / "model")
    training.register(version)
    content = admin.get(f"/projects/{project.pk}/models/1/download/").getvalue()

    archive = zipfile.ZipFile(io.BytesIO(content))
    assert PREDICTIONS_NAME not in archive.namelist()
    everything = b"".join(map(archive.read, archive.namelist()))
    held_out = [one.text.encode() for one in documents if is_held_out(one.text)]
    assert held_out and not any(text in everything for text in held_out)
    (tmp_path / "model.zip").write_bytes(content)
    command = [sys.executable, "-c", USE_ALONE, tmp_path / "model.zip"]
    assert subprocess.check_output(command, cwd=ROOT, text=True) == "Material Process\n"

    other = projects.create("Other", admin.user)
    assert (
        "New types: Hyponym-of, Material"
        in load(admin, other, content, add_types=1).result["summary"]
    )
    add_gold(other, range(30))
    other.refresh_from_db()
    assert other.active_model.manifest.scores is None
    assert "No scores" in admin.get(other.active_model.get_absolute_url()).text
    (suggested,) = suggestion_sets([other.documents.first()], other.active_model)
    assert '"Material"' in suggested.entries_json


def test_a_file_that_is_no_model_is_refused_in_words(project, admin):
    job = load(admin, project, b"Zinc melts.")
    assert job.state == Job.State.FAILED and "not a zip" in job.error
    assert job.error in admin.get(f"/projects/{project.pk}/models/").text
    assert not project.versions.exists()
