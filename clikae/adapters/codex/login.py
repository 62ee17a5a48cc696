"""Who is signed in to a codex tank."""

from __future__ import annotations

from clikae.adapters.reading import jwt_claims
from clikae.model.json_access import Record, record_at, text_at
from clikae.model.tank import Account, Login, Tank
from clikae.system import files


def read_login(tank: Tank) -> Login:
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
    return Login(account, not any(auth.values()) and _needs_auth_file(tank), files.modified_at(path))


def config(tank: Tank) -> Record | None:
    """None if it cannot be parsed."""
    import tomllib

    try:
        return tomllib.loads(files.read_text(tank.path / "config.toml") or "")
    except (ValueError, RecursionError):
        return None


def _needs_auth_file(tank: Tank) -> bool:
    """False if the login may be in a keyring, or another provider is paid."""
    if (settings := config(tank)) is None:
        return False
    in_file: bool = settings.get("cli_auth_credentials_store", "file") == "file"
    return in_file and settings.get("model_provider", "openai") == "openai"
