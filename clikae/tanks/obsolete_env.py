"""The bash clikae's variables that have no effect here."""

_NO_UPDATES = "clikae opens no network connection, so it looks for no updates"
_NO_BOUNDS = "clikae reads as much of a file as it needs"

# Why each has none, and what to use if there is anything.
VARIABLES = {
    "CLIKAE_LANG": ("only English exists so far", None),
    "CLIKAE_UPDATE_TTL": (_NO_UPDATES, None),
    "CLIKAE_UPDATE_RETRY": (_NO_UPDATES, None),
    "CLIKAE_HANDOFF_AUTOLOCAL": ("no summariser is run unless it is named", "CLIKAE_HANDOFF_SUMMARIZER"),
    "CLIKAE_HANDOFF_LINES": ("a brief is held to a size in bytes", "CLIKAE_HANDOFF_CONTEXT_CHARS"),
    "CLIKAE_TX_HEAD_LINES": (_NO_BOUNDS, None),
    "CLIKAE_TX_TAIL_BYTES": (_NO_BOUNDS, None),
    "CLIKAE_AGY_LOG_HEAD_BYTES": (_NO_BOUNDS, None),
    "CLIKAE_AGY_KEYCHAIN": ("logins are moved within the default keychain", "`security default-keychain`"),
    "CLIKAE_RESUME_DEBUG": ("the picker keeps no log of keys", None),
    "CLIKAE_REPO_URL": ("there is no install script", "`pipx install git+URL`"),
    "CLIKAE_REF": ("there is no install script", "`pipx install git+URL@REF`"),
}
