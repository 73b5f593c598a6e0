import shutil
import ssl
import subprocess
from contextlib import contextmanager, suppress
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
    """A path in the folder of real data that lies beside the checkout."""

    def find(name):
        path = ROOT.parent / "shared" / name
        if not path.exists():
            pytest.skip(f"{name} is not beside this checkout")
        return path

    return find


@contextmanager
def serving(tls=None):
    """A loopback server. `files` maps a path to responses: (body, announced size) or a status."""
    files, requests = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            responses = files.get(self.path, [404])
            response = responses.pop(0) if len(responses) > 1 else responses[0]
            if isinstance(response, int):
                return self.send_error(response)
            self.send_response(200)
            self.send_header("Content-Length", str(response[1]))
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(response[0])
            return None

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        if tls:
            running.socket = tls.wrap_socket(running.socket, server_side=True)
        Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        url = f"{'https' if tls else 'http'}://127.0.0.1:{running.server_port}"
        yield SimpleNamespace(url=url, files=files, requests=requests)
        running.shutdown()


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
def private_server(tmp_path):
    """The same over TLS, with a `certificate` that no system trusts."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=test -addext"
    names = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(tls) as running:
        running.certificate = certificate
        yield running
