"""Starting a new session in a project, perhaps in a new worktree and with a first prompt."""

from __future__ import annotations

import itertools
import os
import re
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.agents import client
from clikae.launch.plan import LaunchPlan, plan_launch
from clikae.launch.start import program_of
from clikae.model import formatting
from clikae.model.consent import Consent, Consents
from clikae.model.tank import Tank
from clikae.ops import agents, starting_tank, which_tank
from clikae.store import agent_records, boundaries
from clikae.store.fleet import Fleet
from clikae.system import git, projects
from clikae.text.errors import CodedError
from clikae.text.message import Message

_MAX_NAME_STEM_LENGTH = 30


class NewSessionRequest(NamedTuple):
    """The user's choices, as they were typed."""

    engine: str
    directory: str
    branch: str = ""  # of a new worktree
    prompt: str = ""
    tank: Tank | None = None  # otherwise, the one that `clikae ENGINE` would start there


class NewSession(NamedTuple):
    """A new session that has been checked, and the consents that it needs."""

    tank: Tank
    project: Path
    directory: Path  # the project, or the worktree that is to be made
    branch: str
    prompt: str
    is_agent: bool  # then it can be approved, denied and prompted from outside
    consents: list[Consent]

    def for_another_try(self) -> NewSessionRequest:
        """The same request, in the worktree if that has been made."""
        is_made = self.directory.is_dir()
        directory = formatting.place(self.directory if is_made else self.project)
        return NewSessionRequest(
            self.tank.engine, directory, "" if is_made else self.branch, self.prompt
        )


class StartedAgent(NamedTuple):
    """An agent that now runs."""

    name: str
    is_at_a_dialog: bool  # such as the question whether to trust a new folder


def tank_for(fleet: Fleet, request: NewSessionRequest) -> tuple[Tank, Message | None]:
    """The tank that it would start on, and why, unless the user has named it."""
    there = _working_in(fleet, _project_of(fleet, request))
    if request.tank:
        return there.require_same(request.tank), None
    choice = starting_tank.for_named_engine(there, ENGINES[request.engine], [])
    if choice is None:
        raise which_tank.not_clear(there, request.engine)
    starting_tank.refuse_a_public_model(there, choice.tank, [])
    return choice.tank, choice.why


def _project_of(fleet: Fleet, request: NewSessionRequest) -> Path:
    project = Path(fleet.context.project_directory(request.directory.strip()))
    if not project.is_dir():
        raise CodedError("not_a_directory", directory=formatting.place(project))
    return project


def propose(fleet: Fleet, request: NewSessionRequest) -> NewSession:
    engine = ENGINES[request.engine]
    program_of(fleet, engine.name)
    project = _project_of(fleet, request)
    there = _working_in(fleet, project)
    tank, _ = tank_for(fleet, request)
    branch = request.branch.strip()
    directory = _worktree_for(project, branch) if branch else project
    is_agent = engine.drivers is not None and fleet.context.find_program("tmux") is not None
    consents = boundaries.consents_to_start(there, tank, [str(project)])
    proposal = NewSession(
        tank, project, directory, branch, request.prompt.strip(), is_agent, consents
    )
    if is_agent:  # so that no worktree is made for a tank that is signed out
        agents.propose(there, tank.engine, agents.AgentOptions(tank.name))
    return proposal


def _working_in(fleet: Fleet, directory: Path) -> Fleet:
    return Fleet(fleet.context._replace(cwd=str(directory)))


def _worktree_for(project: Path, branch: str) -> Path:
    """A folder beside the main checkout, named after that and the branch."""
    checkout = projects.checkout_of(project)
    if checkout is None:
        raise CodedError("worktree_needs_git", path=formatting.place(project))
    if not git.is_branch_name(project, branch):
        raise CodedError("bad_branch_name", branch=branch[:60])
    folder = checkout.main.with_name(f"{checkout.main.name}-{branch.replace('/', '-')}")
    if os.path.lexists(folder):
        raise CodedError("worktree_folder_taken", path=formatting.place(folder))
    return folder


def _prepare(fleet: Fleet, proposal: NewSession, consents: Consents) -> Fleet:
    consents.require(proposal.consents)
    current = fleet.reloaded()
    current.require_same(proposal.tank)
    consents.require_still(
        boundaries.consents_to_start(current, proposal.tank, [str(proposal.project)])
    )
    if proposal.branch:
        git.add_worktree(proposal.project, proposal.directory, proposal.branch)
    return _working_in(fleet, proposal.directory)


def plan(fleet: Fleet, proposal: NewSession, consents: Consents) -> LaunchPlan:
    """Make the worktree, and plan the launch of a session that is no agent."""
    there = _prepare(fleet, proposal, consents)
    rules = ENGINES[proposal.tank.engine].launch
    args = rules.with_prompt([], proposal.prompt, None) if proposal.prompt else []
    return plan_launch(there, proposal.tank, args, str(proposal.directory))


def start_agent(fleet: Fleet, proposal: NewSession, consents: Consents) -> StartedAgent:
    """Make the worktree, start the session as an agent, and queue its first prompt."""
    there = _prepare(fleet, proposal, consents)
    tank = proposal.tank
    name = _free_name(there, proposal.branch or proposal.directory.name)
    is_at_a_dialog = False
    try:
        agents.start(
            there, agents.propose(there, tank.engine, agents.AgentOptions(tank.name, name))
        )
    except CodedError as error:
        is_at_a_dialog = error.code == "agent_at_a_dialog"
        if not is_at_a_dialog:
            raise
    if proposal.prompt:
        client.AgentClient(there.store, name).ask(proposal.prompt, wait=False)
    return StartedAgent(name, is_at_a_dialog)


def _free_name(fleet: Fleet, words: str) -> str:
    """A name that no agent has had, so that the new one gets no other's mail."""
    stem = "-".join(re.findall("[a-z0-9]+", words.lower()))[:_MAX_NAME_STEM_LENGTH] or "session"
    taken = {*agent_records.names(fleet.store), agent_records.USER, agent_records.EVERYONE}
    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([stem], numbered) if name not in taken)
