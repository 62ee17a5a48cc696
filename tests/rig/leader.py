"""Stands between grok's leader and a client, and drops the client as the leader can."""

import re
import socket
import threading
from contextlib import suppress
from pathlib import Path

# The client looks for a lock beside its socket, to see that the leader lives.
WRAPPER = """#!/bin/bash
if [[ $3 == stdio ]]; then
  ln -sf "$5" {folder}/real.sock && ln -sf "${{5%.sock}}.lock" {folder}/flaky.lock
  set -- "$1" "$2" "$3" "$4" {folder}/flaky.sock
fi
exec {grok} "$@"
"""


class FlakyLeader:
    def __init__(self, folder: Path, words, refused_loads=0):
        """The first message with each of those words is lost.

        The first `refused_loads` requests to load a session name one that the leader does not have.
        """
        self.words = list(words)
        self.refused_loads = refused_loads
        self._real = str(folder / "real.sock")
        self._server = socket.create_server(str(folder / "flaky.sock"), family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            client = self._server.accept()[0]
            leader = socket.socket(socket.AF_UNIX)
            leader.connect(self._real)
            for ends in ((client, leader, self.words), (leader, client, [])):
                threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink, words):
        with suppress(OSError), source.makefile("rb") as frames:
            while body := frames.read(int.from_bytes(size := frames.read(4))):
                word = next((word for word in words if word.encode() in body), None)
                if word:
                    words.remove(word)
                    break
                if self.refused_loads and b"session/load" in body:
                    self.refused_loads -= 1
                    body = re.sub(rb"[0-9a-f]{8}(?=-[0-9a-f]{4}-)", b"00000000", body)
                sink.sendall(size + body)
        for end in (source, sink):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
