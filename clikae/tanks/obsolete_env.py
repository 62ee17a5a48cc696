"""The bash clikae's variables that have no effect here."""

from clikae.text.message import Message

_NO_UPDATES = Message("no_update_check")
_NO_BOUNDS = Message("no_read_limit")

# For each variable: why it has no effect, and what to use instead, or None.
VARIABLES = {
    "CLIKAE_UPDATE_TTL": (_NO_UPDATES, None),
    "CLIKAE_UPDATE_RETRY": (_NO_UPDATES, None),
    "CLIKAE_HANDOFF_AUTOLOCAL": (Message("no_default_summariser"), "CLIKAE_HANDOFF_SUMMARIZER"),
    "CLIKAE_HANDOFF_LINES": (Message("brief_size_in_bytes"), "CLIKAE_HANDOFF_CONTEXT_CHARS"),
    "CLIKAE_TX_HEAD_LINES": (_NO_BOUNDS, None),
    "CLIKAE_TX_TAIL_BYTES": (_NO_BOUNDS, None),
    "CLIKAE_AGY_LOG_HEAD_BYTES": (_NO_BOUNDS, None),
    "CLIKAE_AGY_KEYCHAIN": (Message("default_keychain_only"), "`security default-keychain`"),
    "CLIKAE_RESUME_DEBUG": (Message("no_key_log"), None),
    "CLIKAE_REPO_URL": (Message("no_install_script"), "`pipx install git+URL`"),
    "CLIKAE_REF": (Message("no_install_script"), "`pipx install git+URL@REF`"),
}
