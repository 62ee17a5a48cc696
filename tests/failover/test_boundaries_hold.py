"""Over random fleets, nothing that clikae chooses by itself crosses a boundary."""

import json
import shutil
from typing import NamedTuple

from hypothesis import given
from hypothesis import strategies as st

import clikae as api
from clikae.adapters.registry import ENGINES
from clikae.cli.limit_questions import TerminalQuestions
from clikae.failover.at_limit import AtLimit
from clikae.failover.job import JobFailover
from clikae.ops import starting_tank
from clikae.sessions.index import Index
from tests.harness import repository, this_fleet, write

KEYS = ["claude/a", "claude/b", "claude/c", "claude/d", "codex/x"]
# Each directory, and those whose binding covers it, nearest first.
COVERED_BY = {
    "free": [],
    "one": ["one"],
    "one/inner": ["one/inner", "one"],
    "two": ["two"],
    "worktree-of-two": ["two"],
}
some_keys = st.sets(st.sampled_from(KEYS), max_size=2)


class World(NamedTuple):
    bindings: dict  # directory: {key: whether it is shared}
    solo: set
    dry: set
    source: str
    directory: str
    by_order: bool

    def may_take_work(self, key):
        """The rule, written again without clikae's code."""
        covering = (self.bindings.get(folder) for folder in COVERED_BY[self.directory])
        bound_here = next(filter(None, covering), None)
        if bound_here:
            return key in bound_here
        return all(tanks.get(key, True) for tanks in self.bindings.values())

    def may_move_to(self, key):
        return self.may_take_work(key) and not {self.source, key} & self.solo


worlds = st.builds(
    World,
    st.dictionaries(
        st.sampled_from(["one", "one/inner", "two"]),
        st.dictionaries(st.sampled_from(KEYS), st.booleans(), min_size=1, max_size=3),
    ),
    some_keys,
    some_keys,
    st.sampled_from(KEYS[:4]),
    st.sampled_from(sorted(COVERED_BY)),
    st.booleans(),
)


def build(clikae, world):
    """Returns the session, which a limit has stopped."""
    for folder in (clikae.store, clikae.home / ".cache"):
        shutil.rmtree(folder, ignore_errors=True)
    clikae.codex("x")
    for key in KEYS[:4]:
        tank = clikae.claude(key[-1])
        if key in world.dry:
            clikae.session(tank, cwd=clikae.project).limit()
    for key in world.solo:
        write(clikae.tank(key) / "clikae-meta/solo", "")
    lines = [f'[fuel]\nchoose_by = "{"order" if world.by_order else "quota"}"']
    for table, wanted in (("bindings", (True, False)), ("shared_bindings", (True,))):
        lines.append(f"[{table}]")
        for folder, tanks in world.bindings.items():
            keys = [key for key, is_shared in tanks.items() if is_shared in wanted]
            lines.append(f'"~/{folder}" = {json.dumps(keys)}')
    write(clikae.store / "config.toml", "\n".join(lines))
    write(clikae.store / "autonomy", "full")
    write(clikae.store / "carry-notice-shown", "")
    return clikae.session(clikae.tank(world.source), cwd=clikae.home / world.directory).limit()


def test_no_automatic_move_ever_crosses_a_boundary(clikae, monkeypatch):
    clikae.stand_in("claude", "codex")
    repository(clikae.home / "two", clikae.home / "worktree-of-two")
    for folder in COVERED_BY:
        (clikae.home / folder).mkdir(parents=True, exist_ok=True)
    outcomes = set()

    @given(worlds)
    def check(world):
        session_id = build(clikae, world).id
        directory = clikae.home / world.directory
        monkeypatch.chdir(directory)
        fleet = this_fleet()
        dry = {world.source, *world.dry} - {"codex/x"}
        allowed = {key for key in KEYS if world.may_move_to(key)} - dry

        source = fleet.named(world.source)
        job = JobFailover(fleet, source, [str(directory)], reroutes=True, allow_active=True)
        job_target = job.next_free()
        assert job_target.key in allowed if job_target else not allowed - {"codex/x"}

        choice = starting_tank.for_plain_command(fleet, ENGINES["claude"], [])
        if isinstance(choice, starting_tank.Choice) and not choice.conflict:
            assert world.may_take_work(choice.tank.key)
            assert choice.tank.key not in world.solo or choice.why.code in (
                "why_bound",
                "why_no_reserve",
            )
        marked = [f"{row['engine']}/{row['tank']}" for row in api.read_fuel() if row["next"]]
        assert all(world.may_take_work(key) and key not in world.solo for key in marked)

        session = Index(fleet).by_id(session_id)
        try:
            by_to = api.carry(session_id, allow=["other_vendor", "leave_boundary"])["to"]
        except api.ClikaeError:
            by_to = None
        assert by_to in allowed if allowed else by_to is None

        plan = AtLimit(fleet, session, TerminalQuestions()).go_on(unattended=True)
        assert plan.tank.key in allowed if allowed else plan is None
        outcomes.add(bool(allowed))

    check()
    assert outcomes == {True, False}
