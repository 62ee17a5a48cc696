"""One way to say a thing in bash, zsh, fish and PowerShell."""

import os
import subprocess

from clikae.system import shellrc
from clikae.system.shell_quoting import literal
from tests.harness import Result, write

PROMPTS = {
    "bash": "PS1='inner> '",
    "zsh": "PS1='inner> '",
    "fish": "function fish_prompt; echo 'inner> '; end",
    "pwsh": "function prompt { 'inner> ' }",
}


class Shell:
    def __init__(self, name):
        self.name = name
        self.rc = shellrc.rc_file(name)

    def words(self, *words):
        return " ".join(literal(self.name, str(word)) for word in words)

    def evaluating(self, command):
        """The line that runs what a command prints."""
        piped = {"fish": "source", "pwsh": "Out-String | Invoke-Expression"}.get(self.name)
        return f"{command} | {piped}" if piped else f'eval "$({command})"'

    def run(self, *lines, stdin="", **variables):
        """Run the lines in a new shell that has read its start-up file."""
        if self.name in ("bash", "zsh"):  # they read it by themselves only on a terminal
            lines = (f"[ -r {self.rc} ] && . {self.rc}", *lines)
        if self.name == "pwsh":
            lines = (*lines, "exit $LASTEXITCODE")
        script = write(self.rc.home() / "script.ps1", "\n".join(lines) + "\n")
        done = subprocess.run(
            [self.name, script],
            input=stdin,
            capture_output=True,
            text=True,
            env=os.environ | variables,
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def open_in(self, terminal):
        """Start it on a terminal, and wait for its prompt."""
        before = self.rc.read_text() if self.rc.exists() else ""
        if PROMPTS[self.name] not in before:
            write(self.rc, f"{before}{PROMPTS[self.name]}\n")
        terminal.run(f"clear; {self.name}")
        terminal.wait_for("inner>")
        return terminal
