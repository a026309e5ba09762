"""Downloads from a host that is busy or breaks off."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mirlink.core.errors import DownloadError
from mirlink.loaders import downloads

CONTENT = b"the whole file"


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that downloads would have waited."""
    seconds = []
    monkeypatch.setattr("time.sleep", seconds.append)
    return seconds


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Downloads a file from a host that first gives these answers: a status and its headers."""
    answers = []

    class Host(BaseHTTPRequestHandler):
        def do_GET(self):
            if answer := answers.pop(0) if answers else (200, {}):
                self.send_response(answer[0])
                for header in answer[1].items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(CONTENT)

    def fetch(*first):
        answers.extend(first)
        files = downloads.DataFiles(tmp_path, f"http://127.0.0.1:{server.server_port}")
        return files.path("file").read_bytes()

    monkeypatch.setattr(
        downloads, "pins", lambda: {"file": (hashlib.sha256(CONTENT).hexdigest(), "")}
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield fetch
        server.shutdown()


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([(429, {"Retry-After": "37"})], [37]),
        ([(429, {"Retry-After": "Fri, 31 Dec 2100 23:59:59 GMT"})], [120]),
        ([(429, {"Retry-After": "soon"}), (502, {}), (503, {})], [1, 2, 4]),
        ([(200, {"Content-Length": "999"}), None], [1, 2]),  # Cut short, then closed unanswered.
    ],
)
def test_a_passing_fault_is_waited_out(fetch, pauses, answers, expected):
    assert (fetch(*answers), pauses) == (CONTENT, expected)


@pytest.mark.parametrize(("status", "retries"), [(404, 0), (403, 0), (429, 4), (500, 4)])
def test_a_lasting_fault_is_named(fetch, pauses, status, retries):
    with pytest.raises(DownloadError, match=f"the host answers {status}"):
        fetch(*[(status, {})] * 9)
    assert len(pauses) == retries
