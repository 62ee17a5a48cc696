"""Whether a kimi tank is signed in. Its `config.toml` says which login its model uses."""

from __future__ import annotations

import os

from clikae.adapters.abilities.login import LoginStore
from clikae.adapters.reading import jwt_claims
from clikae.model.json_access import Record, record_at, text_at
from clikae.model.tank import Account, Login, Tank
from clikae.system import config_edit, files

_PLAN_ADDRESS = "/coding/"  # in the address of the plan's service, which also takes a key


class KimiLogin(LoginStore):
    """The login of a kimi tank. kimi keeps no name or email on disk."""

    def read(self, tank: Tank) -> Login:
        path = tank.path / "config.toml"
        provider = _default_provider(config_edit.load(path))
        slot = os.path.basename(text_at(provider, "oauth", "key") or "")
        if not slot:
            by_token = bool(provider) and _PLAN_ADDRESS not in (text_at(provider, "base_url") or "")
            return Login(Account(), not provider, files.modified_at(path), by_token)
        path = tank.path / "credentials" / f"{slot}.json"
        tokens = files.read_json(path)  # a refused refresh empties them, and keeps the file
        user = text_at(jwt_claims(text_at(tokens, "access_token")), "user_id")
        is_empty = not (text_at(tokens, "access_token") or text_at(tokens, "refresh_token"))
        return Login(Account(user=user), is_empty, files.modified_at(path))


def default_model(tank: Tank) -> str | None:
    return text_at(config_edit.load(tank.path / "config.toml"), "default_model")


def _default_provider(config: Record) -> Record:
    model = record_at(config, "models", text_at(config, "default_model") or "")
    return record_at(config, "providers", text_at(model, "provider") or "")
