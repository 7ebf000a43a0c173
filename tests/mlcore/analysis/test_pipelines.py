import shutil
from types import SimpleNamespace

import huggingface_hub
import pytest
import spacy

from mlcore.analysis.pipelines import best_pipeline, load_pipeline
from mlcore.errors import UserError

OFFICIAL = "de_core_news_sm"


class StandInHub:
    """Serves one folder while it is `reachable`."""

    def __init__(self, folder):
        self.folder, self.reachable, self.asked = folder, True, []

    def model_info(self, repository, timeout):
        self.asked.append(repository)
        if not self.reachable:
            raise TimeoutError
        names = ("config.cfg", "pipeline.whl")
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=name) for name in names])

    def snapshot_download(self, repository, allow_patterns):
        assert self.reachable and allow_patterns == ["config.cfg"]
        return str(self.folder)


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    stand_in = StandInHub(tmp_path / "pipeline")
    spacy.blank("fr").to_disk(stand_in.folder)
    monkeypatch.setattr(huggingface_hub, "model_info", stand_in.model_info)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", stand_in.snapshot_download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    yield stand_in
    load_pipeline.cache_clear()


def test_a_folder_is_loaded_and_given_sentences(hub):
    pipeline = best_pipeline(str(hub.folder))
    assert (pipeline.nlp.lang, pipeline.nlp.pipe_names) == ("fr", ["sentencizer"])
    assert not hub.asked


def test_a_folder_that_holds_no_pipeline_is_an_error(tmp_path):
    with pytest.raises(UserError, match="could not be loaded"):
        best_pipeline(str(tmp_path))


def test_an_official_pipeline_is_downloaded_once(hub):
    assert best_pipeline(OFFICIAL).name == OFFICIAL
    load_pipeline.cache_clear()
    hub.reachable = False
    assert best_pipeline(OFFICIAL).name == OFFICIAL
    assert hub.asked == [f"spacy/{OFFICIAL}"]


def test_a_download_that_was_cleared_away_is_asked_for_again(hub):
    best_pipeline(OFFICIAL)
    load_pipeline.cache_clear()
    shutil.rmtree(hub.folder)
    hub.reachable = False
    assert best_pipeline(OFFICIAL).name == "blank:de"
    assert len(hub.asked) == 2


def test_on_a_closed_network_the_language_keeps_its_tokenizer(hub):
    hub.reachable = False
    assert best_pipeline(OFFICIAL).name == "blank:de"


def test_the_hub_is_not_asked_for_other_names(hub):
    assert best_pipeline("our.own-pipeline").name == "blank:xx"
    assert not hub.asked
