"""What the settings refuse, and what they keep from being sent."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mlcore.errors import UserError
from tests.site import ROOT
from webapp.locations import file_storage, public_address


@pytest.mark.parametrize("url", ["lab.org", "ftp://lab.org", "https://", "https://lab.org/app"])
def test_an_address_that_cannot_be_served_is_refused(url):
    with pytest.raises(UserError, match="GLOSSATOR_URL"):
        public_address(url)


def test_an_address_gives_its_origin_and_host():
    assert public_address("https://Lab.org:8443/") == ("https://lab.org:8443", "lab.org")


@pytest.mark.parametrize("place", ["s3://", "gs://bucket", "s3://bucket-without-keys"])
def test_a_store_needs_a_bucket_and_keys(place, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID", raising=False)
    with pytest.raises(UserError, match=r"GLOSSATOR_FILES|AWS_ACCESS_KEY_ID"):
        file_storage(place)


def test_the_hub_is_asked_for_the_encoder_and_told_nothing_more(new_site):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path.partition("?")[0], "torch" in self.headers["User-Agent"]))
            self.send_error(404)

    code = "import webapp.settings, mlcore.analysis.hub as hub; hub.download('lab/encoder', list)"
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever).start()
        own = {k: v for k, v in new_site.environment.items() if not k.startswith("HF_")}
        own |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "127.0.0.1"}
        own |= {"HF_HOME": str(new_site.folder)}
        subprocess.run([sys.executable, "-c", code], env=own, cwd=ROOT)
        hub.shutdown()
    assert asked == [("/api/models/lab/encoder", False)]
