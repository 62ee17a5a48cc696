"""Who is signed in to a claude tank."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from pathlib import Path

from clikae.adapters.abilities.login import LoginStore
from clikae.adapters.claude import ENGINE
from clikae.model.json_access import Record, record_at, text_at
from clikae.model.keychain import KeychainItem
from clikae.model.name_lists import is_listed
from clikae.model.tank import Account, Login, Tank
from clikae.system import files, log, paths, platforms
from clikae.text.errors import UnreadableError


class ClaudeLogin(LoginStore):
    """The login of a claude tank."""

    def read(self, tank: Tank) -> Login:
        state = read_state(tank)
        profile = record_at(state, "oauthAccount")
        credentials = tank.path / ".credentials.json"
        # The profile names the plan without opening a secret, but older logins lack it.
        # The profile also shows that there is a login, so a damaged file of credentials costs only
        # the plan's name.
        plan = _plan(
            text_at(profile, "organizationType"), text_at(profile, "organizationRateLimitTier")
        )
        read = files.read_json_or_empty if profile else files.read_json
        token = {} if plan else record_at(read(credentials), "claudeAiOauth")
        account = Account(
            text_at(profile, "emailAddress"),
            text_at(profile, "accountUuid"),
            text_at(profile, "organizationUuid"),
            plan or _plan(text_at(token, "subscriptionType"), text_at(token, "rateLimitTier")),
        )
        on_record = profile or token or state.get("hasApiKey") or login_in_settings(tank)
        has_only_a_key = bool(state.get("hasApiKey")) and not account.plan
        return Login(
            account,
            missing=not on_record,
            written_at=files.modified_at(credentials),
            by_token=has_only_a_key or _pays_by_settings(tank),
        )

    def finish_sign_in(self, tank: Tank) -> None:
        """After `auth login`, claude would still open on its welcome screens, and ask again."""
        from clikae.adapters.claude.config_lock import config_lock
        from clikae.system import config_edit

        config_edit.edit(
            state_file(tank),
            lambda state: state.update(hasCompletedOnboarding=True),
            lock=config_lock,
        )

    def keychain_items(self, tank: Tank, spelling: str, real: str) -> list[KeychainItem]:
        """The first holds a subscription's login and the MCP servers' tokens.

        The second holds a Console API key.
        """
        import hashlib

        if not platforms.is_macos():
            return []
        digest = hashlib.sha256(os.fsencode(paths.composed(spelling))).hexdigest()
        suffix = "" if tank.is_default else f"-{digest[:8]}"
        return [
            KeychainItem(
                f"Claude Code-credentials{suffix}", _account(), optional=_has_another_login(tank)
            ),
            KeychainItem(f"Claude Code{suffix}", _account(), optional=True),
        ]


def state_file(tank: Tank) -> Path:
    # With CLAUDE_CONFIG_DIR unset it sits beside the folder, not in it.
    return (tank.path.parent if tank.is_default else tank.path) / ".claude.json"


def read_state(tank: Tank) -> Record:
    path = state_file(tank)
    try:
        status = path.stat()
    except FileNotFoundError:
        return {}
    return _state(path, (status.st_mtime_ns, status.st_size, status.st_ino))


@lru_cache(maxsize=256)
def _state(path: Path, version: object) -> Record:
    """The few keys that matter.

    The file grows to megabytes, and the board asks every few seconds.
    """
    state = files.read_json(path)
    kept = {key: state.get(key) for key in ("oauthAccount", "cachedUsageUtilization")}
    return kept | {"hasApiKey": "primaryApiKey" in state}


def _plan(kind: str | None, tier: str | None) -> str | None:
    multiple = re.search(r"_(\d+x)$", tier or "")
    return kind and kind.removeprefix("claude_") + (f" {multiple[1]}" if multiple else "")


def login_in_settings(tank: Tank) -> bool:
    settings = files.read_json(tank.path / "settings.json")
    return "apiKeyHelper" in settings or any(
        is_listed(name, ENGINE.logins + ENGINE.redirects) for name in record_at(settings, "env")
    )


def _pays_by_settings(tank: Tank) -> bool:
    """Whether the tank's settings name a key or a provider, which replace any subscription."""
    settings = files.read_json_or_empty(tank.path / "settings.json")
    variables = (name for name, value in record_at(settings, "env").items() if value)
    return "apiKeyHelper" in settings or any(map(ENGINE.is_billed_by, variables))


def _account() -> str:
    user = platforms.user_name()
    return user if re.fullmatch(r"[a-zA-Z0-9._-]+", user) else "claude-code-user"


def _has_another_login(tank: Tank) -> bool:
    """Whether claude could be signed in some other way.

    claude falls back on a file where the Keychain is out of reach, and Bedrock or a key helper
    needs no item.
    """
    try:
        return files.exists(tank.path / ".credentials.json") or login_in_settings(tank)
    except UnreadableError as error:  # then the item counts as needed, which is the careful answer
        log.swallowed(error)
        return False
