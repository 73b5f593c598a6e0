from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from hypothesis import settings

from helpers import ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """A path in the folder of real data and reference values that lies beside the checkout."""

    def find(name):
        path = ROOT.parent / "shared" / name
        if not path.exists():
            pytest.skip(f"{name} is not beside this checkout")
        return path

    return find


@pytest.fixture
def server():
    """A loopback server. `files` maps a path to its responses, as (body, announced length)."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in files:
                return self.send_error(404)
            responses = files[self.path]
            body, length = responses.pop(0) if len(responses) > 1 else responses[0]
            self.send_response(200)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(body)
            return None

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        Thread(target=running.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{running.server_port}", files=files)
        running.shutdown()
