"""Who is signed in to a codex tank."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from fnmatch import fnmatch
from pathlib import Path

from clikae.adapters.abilities.login import LoginStore
from clikae.adapters.reading import jwt_claims
from clikae.model.json_access import Record, record_at, text_at
from clikae.model.keychain import KeychainItem
from clikae.model.tank import Account, Login, Tank
from clikae.system import files, platforms
from clikae.system.sqlite import SQLITE_ERRORS
from clikae.text.errors import CodedError

_REWRITE_ROLLOUT_PATHS = """
UPDATE threads SET rollout_path = :new || substr(rollout_path, length(:old) + 1)
WHERE substr(rollout_path, 1, length(:old)) = :old
"""


class CodexLogin(LoginStore):
    """The login of a codex tank."""

    needs_repair_after_move = True

    def read(self, tank: Tank) -> Login:
        path = tank.path / "auth.json"
        auth = files.read_json(path)
        claims = jwt_claims(text_at(auth, "tokens", "id_token"))
        chatgpt = record_at(claims, "https://api.openai.com/auth")
        account = Account(
            text_at(claims, "email"),
            text_at(chatgpt, "chatgpt_user_id"),
            text_at(auth, "tokens", "account_id") or text_at(chatgpt, "chatgpt_account_id"),
            text_at(chatgpt, "chatgpt_plan_type"),
        )
        missing = not any(auth.values()) and _needs_auth_file(tank)
        by_token = auth.get("auth_mode") == "apikey" or (
            not auth.get("tokens") and bool(auth.get("OPENAI_API_KEY") or _has_other_provider(tank))
        )
        return Login(account, missing, files.modified_at(path), by_token)

    def keychain_items(self, tank: Tank, spelling: str, real: str) -> list[KeychainItem]:
        import hashlib

        digest = hashlib.sha256(os.fsencode(real)).hexdigest()[:16]
        mode = (config(tank) or {}).get("cli_auth_credentials_store")
        in_file = files.exists(tank.path / "auth.json")
        items = []
        asks_for_password = platforms.is_macos()
        # Under "auto", codex prefers the keychain item to auth.json. The mode can also be set on
        # the command line, so look in the keychain whenever auth.json is missing.
        if mode in ("keyring", "auto") or not in_file:
            required = mode == "keyring" or (mode == "auto" and not in_file)
            items.append(
                KeychainItem(
                    "Codex Auth",
                    f"cli|{digest}",
                    optional=not required,
                    asks_for_password=asks_for_password,
                )
            )
        if files.exists(tank.path / "secrets"):  # its encryption key is in this keychain item
            items.append(
                KeychainItem("codex", f"secrets|{digest}", asks_for_password=asks_for_password)
            )
        return items

    def repair_after_move(self, folder: Path, old: str, new: str) -> None:
        for path in (
            Path(entry.path)
            for entry in files.entries(folder)
            if fnmatch(entry.name, "state_*.sqlite")
        ):
            try:
                # `closing` closes the connection, and the second `database` commits.
                with closing(sqlite3.connect(path, timeout=10)) as database, database:
                    if any(
                        column[1] == "rollout_path"
                        for column in database.execute("PRAGMA table_info(threads)")
                    ):
                        database.execute(
                            _REWRITE_ROLLOUT_PATHS, {"old": f"{old}/", "new": f"{new}/"}
                        )
            except SQLITE_ERRORS as error:
                raise CodedError("codex_database_locked", name=path.name, error=error) from None


def config(tank: Tank) -> Record | None:
    """The tank's config.toml: empty if it is missing, and None if it cannot be parsed."""
    import tomllib

    try:
        return tomllib.loads(files.read_text(tank.path / "config.toml") or "")
    except (ValueError, RecursionError):
        return None


def _needs_auth_file(tank: Tank) -> bool:
    """False if the login may be in a keyring, or the tank uses a provider other than OpenAI."""
    settings = config(tank)
    if settings is None:
        return False
    in_file: bool = settings.get("cli_auth_credentials_store", "file") == "file"
    return in_file and not _has_other_provider(tank)


def _has_other_provider(tank: Tank) -> bool:
    return bool((config(tank) or {}).get("model_provider", "openai") != "openai")
