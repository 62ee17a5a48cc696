"""Starting codex without the user's memory and instructions.

It always reads its home's AGENTS.md, so it gets a scratch home with a link to the tank's login.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import tomlkit

from clikae.model.json_access import record_at
from clikae.model.setup import EphemeralLaunch
from clikae.model.tank import Tank
from clikae.system import config_edit, files
from clikae.text.errors import CodedError
from clikae.text.message import Message

_KEPT = tuple(
    """analytics approval_policy chatgpt_base_url check_for_update_on_startup
    forced_chatgpt_workspace_id forced_login_method model model_provider model_providers
    model_reasoning_effort notice openai_base_url projects sandbox_mode
    sandbox_workspace_write shell_environment_policy tui""".split()
)
_OFF = dict.fromkeys(("apps", "memories", "plugins"), False)


def ephemeral_launch(tank: Tank, args: Sequence[str], scratch: Path) -> EphemeralLaunch:
    config = config_edit.load(tank.path / "config.toml")
    login = tank.path / "auth.json"
    store = config.get("cli_auth_credentials_store")
    if store == "keyring" or (store == "auto" and not login.exists()):
        raise CodedError("login_in_keychain", tank=tank.key)
    kept = {key: config[key] for key in _KEPT if key in config}
    # ~/.agents/skills is read whatever the home.
    kept |= {
        "features": record_at(config, "features") | _OFF,
        "skills": {"include_instructions": False},
    }
    files.write_text(scratch / "config.toml", tomlkit.dumps(kept), durable=False)
    (scratch / "auth.json").symlink_to(login)
    description = Message("codex_ephemeral")
    return EphemeralLaunch(list(args), {"CODEX_HOME": str(scratch)}, description)
