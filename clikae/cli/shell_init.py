"""`clikae shell-init`. It may run in every new shell, so it does without click."""

from __future__ import annotations

import os

from clikae.adapters.plain_commands import PLAIN_COMMANDS
from clikae.cli import output
from clikae.system import shell_scripts
from clikae.text.errors import CodedError


def shell_init(words: list[str]) -> None:
    """Usage: clikae shell-init bash|zsh|fish|pwsh [ENGINE...]

    Print functions that send plain claude, codex and the like through clikae, or
    only the named ones, and completion for clikae. `clikae setup` installs
    them. To do it yourself, put one of these in your start-up file:

      eval "$(clikae shell-init bash)"
      eval "$(clikae shell-init zsh)"
      clikae shell-init fish | source
      clikae shell-init pwsh | Out-String | Invoke-Expression
    """
    if "-h" in words or "--help" in words:
        output.usage(shell_init)
        return
    shell, *engines = words or [""]
    if shell not in shell_scripts.SHELLS or not set(engines) <= set(PLAIN_COMMANDS):
        raise CodedError("shell_init_usage", engines=", ".join(PLAIN_COMMANDS))
    shell_scripts.make_marker_folder()
    output.verbatim(
        shell_scripts.integration(shell, engines or PLAIN_COMMANDS, os.environ.get("PATH", ""))
    )
