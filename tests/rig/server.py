"""What the vendors' mocks share: a loopback server in a thread, and a record of its
requests.
"""

import contextlib
import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    at: float
    who: str
    path: str
    text: str


class Charge(NamedTuple):
    """What one answered request cost. `input` leaves out the cached tokens."""

    who: str
    model: str
    request: dict
    input: int
    output: int
    cache_read: int
    cache_write: int


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with contextlib.suppress(
            ConnectionError, ssl.SSLError
        ):  # engines exit without awaiting side calls
            super().handle()

    def do_CONNECT(self):
        """Act as an HTTPS proxy that answers for every host itself, for requests with no base URL
        to set.
        """
        self.send_response(200)
        self.end_headers()
        self.request = self.server.tls.wrap_socket(self.connection, server_side=True)
        self.setup()
        self.close_connection = False

    def log_message(self, *args):
        pass


class Mock(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.started = int(time.time())
        self.rules = {}
        self.memory = {}
        self.requests = []
        self.charges = []
        self.charges_vary = False
        self._charging = threading.Lock()
        self.tls = None
        self.on_request = lambda request: None
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *args):
        self.shutdown()
        self.server_close()

    def record(self, who, path, body):
        self.requests.append(Request(time.time(), who, path, json.dumps(body, ensure_ascii=False)))
        self.on_request(self.requests[-1])

    def charge(self, who, request, *usual):
        """Charge an account for a request: the usual tokens, or with `charges_vary`, figures that
        no other request has.
        """
        with self._charging:
            n = len(self.charges) + 1
            tokens = (1000 + n * n, 20 + n, 300 + 7 * n, 50 + 3 * n) if self.charges_vary else usual
            self.charges.append(Charge(who, request.get("model"), request, *tokens))
            return self.charges[-1]

    def model_calls(self, who=""):
        """The bodies sent to the model with a token or account that ends in `who`."""
        calls = (
            one
            for one in self.requests
            if one.path.partition("?")[0].endswith(("/messages", "/responses", "/completions"))
        )
        return [one.text for one in calls if one.who.endswith(who) and one.text != "{}"]
