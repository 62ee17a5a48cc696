"""Who is signed in to a grok tank."""

from __future__ import annotations

from clikae.adapters.abilities.login import LoginStore
from clikae.model.json_access import Record, text_at
from clikae.model.tank import Account, Login, Tank
from clikae.system import files


class GrokLogin(LoginStore):
    """The login of a grok tank."""

    def read(self, tank: Tank) -> Login:
        path = tank.path / "auth.json"
        login = entry(tank)
        account = Account(
            text_at(login, "email"), text_at(login, "user_id"), text_at(login, "team_id")
        )
        by_token = bool(login) and login == files.read_json(path).get("xai::api_key")
        return Login(account, not login, files.modified_at(path), by_token)


def entry(tank: Tank) -> Record:
    """The login in `auth.json`, which maps each issuer to one.

    An account comes before an API key.
    """
    logins = [
        login
        for login in files.read_json(tank.path / "auth.json").values()
        if isinstance(login, dict)
    ]
    return next(
        (login for login in logins if login.get("email") or login.get("user_id")),
        logins[0] if logins else {},
    )
