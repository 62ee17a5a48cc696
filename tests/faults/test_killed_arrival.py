"""The machine that takes a session from another is killed before each of its writes in turn."""

import io
import os
import sys

import pytest

from clikae.__main__ import main
from clikae.hosts import bundle, departing, link
from clikae.model.host_messages import PROTOCOL, ArrivalWish
from clikae.sessions.index import Index
from tests.faults import forks
from tests.faults.conftest import Scene
from tests.faults.full_home import CLAUDE, CODEX, GROK, KIMI, conversations, logins
from tests.faults.test_kills import kill_points
from tests.harness import this_fleet, write


@pytest.mark.parametrize("session_id", [CLAUDE, CODEX, GROK, KIMI])
def test_the_session_arrives_whole_or_not_at_all(clikae, home, session_id, some, tally):
    fleet = this_fleet()
    session = Index(fleet).by_id(session_id)
    wish = ArrivalWish(departing.describe(fleet, session), "b", str(clikae.project))
    wish.consents = ["leave_boundary"]
    request = {"protocol": PROTOCOL, "asks": "arrive", "sender": "laptop", "details": wish}
    archive = io.BytesIO()
    bundle.pack(fleet.store, session, archive)
    given = write(clikae.root / "request", link.encode(request) + b"\n" + archive.getvalue())

    def arrive():
        sys.stdin = os.fdopen(os.open(given, os.O_RDONLY))
        return main(["hosts", "serve"])

    def spent():
        return clikae("usage", "--json").json["total"]

    before, signed_in, total = conversations(), logins(clikae.home), spent()
    kills = kill_points(Scene(clikae), arrive, some, tally)
    next(kills)
    after = conversations()
    assert before < after
    for point in kills:
        assert conversations() in (before, after), point
        assert forks.Fork(arrive).result().code == 0, point
        assert (conversations(), logins(clikae.home), spent()) == (after, signed_in, total), point
