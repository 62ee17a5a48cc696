"""A mock of the three vendors' sign-in services, which the engines reach as their HTTPS proxy.

Whoever signs in becomes the account that `mock.account` names, with the tokens that the other mocks
know that name by.
"""

import base64
import json
import ssl
import uuid

import trustme

from tests.harness import write
from tests.rig.openai import fake_tokens
from tests.rig.server import Handler, Mock

_HOSTS = ("*.anthropic.com", "*.claude.com", "claude.ai", "auth.openai.com", "auth.x.ai")


def _claude(name):
    account = str(uuid.uuid5(uuid.NAMESPACE_DNS, name))
    organisation = {"uuid": str(uuid.uuid5(uuid.NAMESPACE_URL, name)), "name": name}
    return {
        "/v1/oauth/token": {
            "access_token": f"fake-ok.{name}",
            "refresh_token": "fake-refresh",
            "expires_in": 10**7,
            "scope": "user:inference user:profile",
            "account": {"uuid": account, "email_address": f"{name}@example.com"},
            "organization": organisation,
        },
        "/api/oauth/profile": {
            "account": {"uuid": account, "email": f"{name}@example.com"},
            "organization": organisation
            | {"organization_type": "claude_max", "rate_limit_tier": "default_claude_max_20x"},
        },
    }


def _codex(name):
    return {
        "/api/accounts/deviceauth/usercode": {
            "device_auth_id": "device",
            "user_code": "ABCD",
            "interval": "0",
        },
        "/api/accounts/deviceauth/token": {
            "authorization_code": "code",
            "code_challenge": "challenge",
            "code_verifier": "verifier",
        },
        "/oauth/token": fake_tokens(name),
    }


def _grok(name):
    claims = {"sub": f"user-{name}", "email": f"{name}@example.com"}
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims))
    id_token = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
    return {
        "/oauth2/device/code": {
            "device_code": "device",
            "user_code": "ABCD",
            "verification_uri": "https://auth.x.ai/device",
            "expires_in": 600,
            "interval": 1,
        },
        "/oauth2/token": {
            "access_token": f"fake.{name}",
            "refresh_token": "fake-refresh",
            "id_token": f"{id_token}.fake",
            "expires_in": 10**7,
        },
    }


class SignIn(Handler):
    def answer(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        # A claude that is already signed in asks for its own profile too.
        _, _, signed_in = self.headers.get("authorization", "").partition("fake-ok.")
        name = signed_in or self.server.account
        self.server.record(name, self.path, {})
        found = (_claude(name) | _codex(name) | _grok(name)).get(self.path.partition("?")[0])
        body = json.dumps(found or {}).encode()
        self.send_response(200 if found else 404)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = answer


def start(harness, monkeypatch):
    mock = Mock(SignIn)
    mock.account = "new"
    authority = trustme.CA()
    mock.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(*_HOSTS).configure_cert(mock.tls)
    trusted = str(write(harness.root / "ca.pem", authority.cert_pem.bytes()))
    monkeypatch.setenv("HTTPS_PROXY", mock.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", trusted)
    monkeypatch.setenv("SSL_CERT_FILE", trusted)
    return mock
