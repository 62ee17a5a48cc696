"""The real tool CLIs, and one loopback service that stands for a registry, Terraform Cloud and
GitHub.
"""

import base64
import json
import os
import ssl
from pathlib import Path

import pytest
import trustme

from tests.conftest import OUTSIDE
from tests.harness import write
from tests.rig.server import Handler, Mock

HOST = "service.test"


class Service(Handler):
    """Accepts any login, and notes whose it was. A made-up token is its owner's name."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        scheme, _, who = self.headers.get("Authorization", "").partition(" ")
        who = base64.b64decode(who).decode().partition(":")[0] if scheme == "Basic" else who
        self.server.record(who, self.path, {})
        body = json.dumps(
            {"data": {"viewer": {"login": who}}, "login": who, "username": who}
        ).encode()
        self.send_response(401 if not who else 404 if "/manifests/" in self.path else 200)
        self.send_header("WWW-Authenticate", 'Basic realm="test"')
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body if self.command != "HEAD" else b"")

    do_HEAD = do_POST = do_GET


class Tools:
    def __init__(self, harness, service):
        self._harness = harness
        self._service = service

    def who_asks(self, *argv, **options):
        """Whose logins the service sees while this clikae command runs."""
        self._service.requests.clear()
        print(self._harness.spawn(*argv, check=False, **options))  # shown if the test fails
        return {request.who for request in self._service.requests} - {""}


@pytest.fixture
def tools(clikae, monkeypatch):
    if not OUTSIDE.get("CLIKAE_TEST_TOOLS") or Path("/proc/net/route").read_text().splitlines()[1:]:
        pytest.skip("the real tools run only sealed: use scripts/test --tools")
    with Mock(Service) as service:
        authority = trustme.CA()
        service.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(HOST).configure_cert(service.tls)
        trusted = str(write(clikae.root / "ca.pem", authority.cert_pem.bytes()))
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{OUTSIDE['CLIKAE_TEST_TOOLS']}:/usr/bin")
        monkeypatch.setenv("HTTPS_PROXY", service.url)
        monkeypatch.setenv("SSL_CERT_FILE", trusted)
        monkeypatch.setenv("npm_config_cafile", trusted)
        monkeypatch.setenv("npm_config_fetch_retries", "0")
        yield Tools(clikae, service)
