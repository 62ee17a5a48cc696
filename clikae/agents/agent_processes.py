"""The processes of one run of an agent: its interface in tmux, and its driver's servers."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from clikae.launch import prelaunch
from clikae.launch.environment import with_saved
from clikae.launch.plan import plan_launch
from clikae.launch.start import activate, prepare_tank
from clikae.mail.prompts import briefing
from clikae.model.agent import IDENTITY, INSIDE
from clikae.model.session import Session
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.system import files, processes
from clikae.system.private_pane import PrivatePane
from clikae.system.programs import own_command


class AgentProcesses:
    """Starts and ends the processes of one run of an agent. It is its driver's `AgentHost`."""

    def __init__(
        self,
        fleet: Fleet,
        record: AgentRecord,
        line: Path,
        resumes: Session | None,
        post: Callable[[Callable[[], object]], None],
    ) -> None:
        self._fleet = fleet
        self.name = record.name
        self._post = post
        self.tank = fleet.named(record.tank)
        self.cwd = record.cwd
        self.folder = Path(record.folder or "")
        self.hook = [
            sys.executable,
            "-I",
            "-S",
            str(Path(__file__).with_name("hook.py")),
            str(line),
        ]
        self.resumes = resumes
        self.is_carried = False
        self.permissions = record.permissions
        self.briefing = briefing(record.name)
        self.args: Sequence[str] = record.args
        self.writable = [
            agent_records.outbox_of(fleet.store, record.name),
            *filter(None, [prelaunch.shared_memory(fleet, self.tank)]),
        ]
        self.pane = PrivatePane(self.folder / "tmux")
        self._program = activate(fleet, self.tank)
        self._servers: list[subprocess.Popen[bytes]] = []
        self._pid: int | None = None
        for spool in (self.writable[0], self.folder / "spool"):
            files.make_private_folder(spool)
        # So that the agent finds this same clikae, wherever it is installed.
        files.write_text(
            self.folder / "bin/clikae",
            f'#!/bin/sh\nexec {shlex.join(own_command())} "$@"\n',
            mode=0o700,
        )

    def _launch(self, args: Sequence[str]) -> tuple[list[str], dict[str, str]]:
        plan = plan_launch(self._fleet, self.tank, args, self.cwd)
        prepare_tank(self._fleet, plan)
        path = os.pathsep.join([str(self.folder / "bin"), *os.get_exec_path(plan.environment)])
        ours = {IDENTITY: self.name, INSIDE: str(self.folder), "PATH": path}
        return [self._program, *plan.argv[1:]], plan.environment | ours

    def spawn(
        self, args: Sequence[str], *, piped: bool = False, **variables: str | None
    ) -> subprocess.Popen[bytes]:
        argv, environment = self._launch(args)
        stream = subprocess.PIPE if piped else subprocess.DEVNULL
        given = {name: value for name, value in variables.items() if value}
        environment |= with_saved(self._fleet, self.tank, given)
        errors = subprocess.DEVNULL  # they can quote a token
        self._servers.append(
            subprocess.Popen(
                argv, env=environment, cwd=self.cwd, stdin=stream, stdout=stream, stderr=errors
            )
        )
        return self._servers[-1]

    def open_interface(self, args: Sequence[str], **variables: str) -> int:
        argv, environment = self._launch(args)
        script = self.folder / "interface"
        files.write_text(
            script, f"cd {shlex.quote(self.cwd)} && exec {shlex.join(argv)}\n", durable=False
        )
        self._pid = self.pane.open(self.name, script, environment | variables)
        return self._pid

    def paste(self, text: str, *, bracketed: bool) -> None:
        self.pane.paste(text, bracketed=bracketed)

    def cursor_and_lines(self) -> tuple[int, list[str]]:
        return self.pane.cursor_and_lines()

    def post(self, call: Callable[[], object]) -> None:
        self._post(call)

    def all_running(self) -> bool:
        return processes.is_running(self._pid) and all(
            server.poll() is None for server in self._servers
        )

    def end_interface(self) -> None:
        """End the interface first, so that it can finish writing its session."""
        processes.end_all(processes.family(self._pid), grace=3)
