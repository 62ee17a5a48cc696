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
from clikae.text.errors import CodedError

_REPOINT = """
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
        return Login(
            account, not any(auth.values()) and _needs_auth_file(tank), files.modified_at(path)
        )

    def keychain_items(self, tank: Tank, spelling: str, real: str) -> list[KeychainItem]:
        import hashlib

        digest = hashlib.sha256(os.fsencode(real)).hexdigest()[:16]
        mode = (config(tank) or {}).get("cli_auth_credentials_store")
        in_file = files.exists(tank.path / "auth.json")
        items = []
        guarded = platforms.is_macos()
        # Under "auto" an item beats the file. And the mode may be given on the command line, so no
        # file is reason to look.
        if mode in ("keyring", "auto") or not in_file:
            required = mode == "keyring" or (mode == "auto" and not in_file)
            items.append(
                KeychainItem("Codex Auth", f"cli|{digest}", optional=not required, guarded=guarded)
            )
        if files.exists(tank.path / "secrets"):  # encrypted with this item
            items.append(KeychainItem("codex", f"secrets|{digest}", guarded=guarded))
        return items

    def repair_after_move(self, folder: Path, old: str, new: str) -> None:
        for path in (
            Path(entry.path)
            for entry in files.entries(folder)
            if fnmatch(entry.name, "state_*.sqlite")
        ):
            try:
                with closing(sqlite3.connect(path, timeout=10)) as database, database:
                    if any(
                        column[1] == "rollout_path"
                        for column in database.execute("PRAGMA table_info(threads)")
                    ):
                        database.execute(_REPOINT, {"old": f"{old}/", "new": f"{new}/"})
            except sqlite3.Error as error:
                raise CodedError("codex_database_locked", name=path.name, error=error) from None


def config(tank: Tank) -> Record | None:
    """None if it cannot be parsed."""
    import tomllib

    try:
        return tomllib.loads(files.read_text(tank.path / "config.toml") or "")
    except (ValueError, RecursionError):
        return None


def _needs_auth_file(tank: Tank) -> bool:
    """False if the login may be in a keyring, or another provider is paid."""
    settings = config(tank)
    if settings is None:
        return False
    in_file: bool = settings.get("cli_auth_credentials_store", "file") == "file"
    return in_file and settings.get("model_provider", "openai") == "openai"
