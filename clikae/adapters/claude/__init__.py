"""The adapter for claude, Anthropic's Claude Code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from clikae.adapters.engine import Engine

if TYPE_CHECKING:
    from clikae.adapters.claude.drive import ClaudeDrivers
    from clikae.adapters.claude.fuel import ClaudeFuel
    from clikae.adapters.claude.headless import ClaudeHeadless
    from clikae.adapters.claude.launch import ClaudeLaunch
    from clikae.adapters.claude.login import ClaudeLogin
    from clikae.adapters.claude.sessions import ClaudeSessions
    from clikae.adapters.claude.setup import ClaudeSetup
    from clikae.adapters.claude.tools import ClaudeTools
    from clikae.adapters.claude.writer import ClaudeWriter


class Claude(Engine):
    """The abilities of claude."""

    @property
    def login(self) -> ClaudeLogin:
        from clikae.adapters.claude.login import ClaudeLogin

        return ClaudeLogin()

    @property
    def launch(self) -> ClaudeLaunch:
        from clikae.adapters.claude.launch import ClaudeLaunch

        return ClaudeLaunch()

    @property
    def fuel(self) -> ClaudeFuel:
        from clikae.adapters.claude.fuel import ClaudeFuel

        return ClaudeFuel()

    @property
    def sessions(self) -> ClaudeSessions:
        from clikae.adapters.claude.sessions import ClaudeSessions

        return ClaudeSessions()

    @property
    def writer(self) -> ClaudeWriter:
        from clikae.adapters.claude.writer import ClaudeWriter

        return ClaudeWriter()

    @property
    def headless(self) -> ClaudeHeadless:
        from clikae.adapters.claude.headless import ClaudeHeadless

        return ClaudeHeadless()

    @property
    def setup(self) -> ClaudeSetup:
        from clikae.adapters.claude.setup import ClaudeSetup

        return ClaudeSetup()

    @property
    def tools(self) -> ClaudeTools:
        from clikae.adapters.claude.tools import ClaudeTools

        return ClaudeTools()

    @property
    def drivers(self) -> ClaudeDrivers:
        from clikae.adapters.claude.drive import ClaudeDrivers

        return ClaudeDrivers()


ENGINE = Claude(
    "claude",
    "env-dir",
    "CLAUDE_CONFIG_DIR",
    "auth login",
    logins=(
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR",
        "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
        "CLAUDE_CODE_OAUTH_TOKEN*",
    ),
    redirects=(
        "ANTHROPIC_FEDERATION_*",
        "ANTHROPIC_IDENTITY_TOKEN*",
        "ANTHROPIC_PROFILE",
        "ANTHROPIC_UNIX_SOCKET",
        "CLAUDE_CODE_HOST_CREDS_FILE",
        "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST",
        # Each cloud provider has one of these, and new ones keep coming. The exceptions only turn a
        # feature on.
        "CLAUDE_CODE_USE_*",
        "!CLAUDE_CODE_USE_CCR_*",
        "!CLAUDE_CODE_USE_COWORK_PLUGINS",
        "!CLAUDE_CODE_USE_NATIVE_FILE_SEARCH",
        "!CLAUDE_CODE_USE_POWERSHELL_TOOL",
        "CLAUDE_SECURESTORAGE_CONFIG_DIR",
    ),
    billed=("ANTHROPIC_*", "CLAUDE_CODE_API_KEY_*", "CLAUDE_CODE_USE_*"),
    headers="ANTHROPIC_CUSTOM_HEADERS",
    endpoints=("ANTHROPIC_BASE_URL",),
    markers=(
        "AI_AGENT",
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_MESSAGING_SOCKET",
        "CLAUDE_CODE_MESSAGING_TOKEN",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_EFFORT",
        "CLAUDE_PID",
        "CLAUDE_PROJECT_DIR",
    ),
    session_variable="CLAUDE_CODE_SESSION_ID",
    is_ai=True,
    default_home=".claude",
    logins_in_home=(".claude.json",),
    sessions_folder="projects",
    project_memories="projects",
    linked_from_default=("skills", "commands"),
    trusts_dry_marker=False,
    tested="2.1.358",
    path_files=(
        ".claude.json",
        "settings.json",
        "settings.local.json",
        "plugins/installed_plugins.json",
        "plugins/known_marketplaces.json",
    ),
    stored_results="projects/*/*/tool-results",
    daemons=("daemon run", "--bg-spare", "--bg-pty-host"),
    stop_daemon="daemon stop --any",
)
