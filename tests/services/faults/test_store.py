"""The S3 store goes away."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.services.kept import KEPT, logged_in, unpack

CAUSE = "The store that holds the models, uploads and exports cannot be reached."


class Overloaded(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(503)

    do_HEAD = do_PUT = do_GET


@pytest.fixture(params=["refusing", "overloaded"])
def broken_port(request):
    if request.param == "refusing":
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            yield closed.getsockname()[1]
    else:
        with HTTPServer(("127.0.0.1", 0), Overloaded) as server:
            threading.Thread(target=server.serve_forever).start()
            yield server.server_port
            server.shutdown()


def test_pages_and_jobs_that_need_the_store_say_that_it_is_away(new_site, bucket, broken_port):
    unpack(KEPT[0], new_site)
    new_site.environment |= bucket | {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{broken_port}",
        "AWS_MAX_ATTEMPTS": "1",
    }
    user = logged_in(new_site.start())
    for page in ("1/", "1/errors/", "1/download/"):
        answer = user.get(f"{new_site.url}/projects/2/models/{page}")
        assert answer.status_code == 503 and CAUSE in answer.text
    assert "Version 1" in user.page("/projects/2/models/").text
    user.submit("/projects/2/export/", data={"format": "jsonl"})
    user.wait_until_shown("/projects/2/export/", CAUSE)
