"""Who is signed in to an agy tank. The login is often in a keychain, so its absence proves nothing."""

from __future__ import annotations

import re
from contextlib import suppress

from clikae.adapters.agy.logs import run_logs
from clikae.adapters.agy.switch import login_file
from clikae.adapters.reading import jwt_claims
from clikae.model.json_access import text_at
from clikae.model.tank import Account, Login, Tank
from clikae.system import files

_HEAD_BYTES = 256 * 1024
_MAX_LOGS = 50


def read_login(tank: Tank) -> Login:
    # The file only labels the tank, and agy replaces one that is damaged.
    token = files.read_json_or_empty(login_file(tank.path))
    email = text_at(jwt_claims(text_at(token, "id_token")), "email") or _logged_email(tank)
    return Login(Account(email), written_at=files.modified_at(login_file(tank.path)))


def _logged_email(tank: Tank) -> str | None:
    for log in sorted(run_logs(tank), key=lambda log: -log.changed_ns)[:_MAX_LOGS]:
        with suppress(OSError), open(log.path, "rb") as file:  # the gauge names a log that cannot be read
            if emails := re.findall(rb"\bemail=([\w.+-]{1,64}@[\w.-]{1,255})", file.read(_HEAD_BYTES)):
                return str(emails[-1], "ascii")
    return None
