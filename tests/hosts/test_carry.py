import io
import json
import os
import random
import subprocess
import tarfile

import pytest

from clikae.hosts.link import MARK
from tests.harness import git, repository, snapshot, write
from tests.rig.real_engines import Real
from tests.rig.records import texts_of
from tests.rig.sshd import BreakingLine
from tests.rig.terminal import eventually


@pytest.fixture
def box(clikae, machines):
    """Each machine has one tank, and they are on one account."""
    clikae.stand_in("claude", "codex")
    clikae.claude("a")
    machine = machines.add("box")
    machine.claude("work", account="a")
    return machine


@pytest.fixture
def session(clikae):
    return clikae.session(clikae.tank("claude/a"), f"Read {clikae.project}/a.py.").paid(100)


def send(clikae, session, *flags, to="claude/work@box", check=True):
    return clikae("to", to, "--session", session.id, "--no-launch", "--json", *flags, check=check)


def test_a_carry_opens_the_session_in_the_same_project_there(clikae, box, session):
    before = session.path.read_bytes()
    done = clikae.spawn("to", "claude/work@box", "--", "--model", "a b")
    started = json.loads(done.out)
    assert started["cwd"] == str(box.project)
    assert started["env"]["CLAUDE_CONFIG_DIR"] == str(box.tank("claude/work"))
    assert {session.id, "a b"} <= set(started["argv"])
    assert texts_of(box, session.id)[0] == f"Read {box.project}/a.py."
    assert session.path.read_bytes() == before
    assert "was carried to box" in clikae.spawn("resume", session.id).err


def test_the_project_is_found_by_its_remote_and_differences_are_named(clikae, box):
    repository(clikae.project)
    git("remote", "add", "origin", "git@example.com:acme/api.git", cwd=clikae.project)
    (clikae.project / "src").mkdir()
    session = clikae.session(clikae.tank("claude/a"), cwd=clikae.project / "src")
    other = repository(box.project)
    git("remote", "add", "origin", "https://example.com/acme/other", cwd=other)
    send(clikae, session, check=False).refuses("no checkout of example.com/acme/api")
    clone = box.home / "code/backend"
    git("clone", clikae.project, clone, cwd=box.home)
    git("remote", "set-url", "origin", "https://me@example.com/acme/api", cwd=clone)
    (clone / "src").mkdir()
    done = send(clikae, session)
    assert (done.json["cwd"], done.json["host"]) == (str(clone / "src"), "box")
    assert "WARN" not in done.err
    git("commit", "--allow-empty", "-m", "More", cwd=clikae.project)
    write(clikae.project / "new.py", "")
    said = send(clikae, session).err
    assert "is at commit" in said
    assert "uncommitted changes" in said
    assert send(clikae, session, "--cwd", "~/project").json["cwd"] == str(box.project)
    send(clikae, session, "--cwd", "nowhere", check=False).refuses("On box", "nowhere")


def test_a_response_counts_once_there_and_back(clikae, box, session):
    def usage():
        rows = clikae("usage", "--by", "tank", "--hosts", "--json").json["rows"]
        return {row["host"]: row["input"] for row in rows}

    send(clikae, session)
    assert usage() == {None: 100}
    go_on_there(box, session).paid(20)
    assert usage() == {None: 100, "box": 20}
    back = clikae.spawn("resume", session.id, "--here")
    assert json.loads(back.out)["cwd"] == str(clikae.project)
    assert "More." in texts_of(clikae, session.id)
    assert len(clikae("sessions", "--all", "--json").json) == 1
    for machine in (clikae, box):
        machine.forget_cache()
    assert usage() == {None: 100, "box": 20}


def test_resume_opens_a_session_where_it_is(clikae, box):
    there = box.session(box.tank("claude/work"), "Only on the server.")
    for words in (["server"], [there.id[:8], "--host", "box"]):
        started = json.loads(clikae.spawn("resume", *words).out)
        assert (started["cwd"], there.id in started["argv"]) == (str(box.project), True)
    assert clikae("sessions", "--all", "--json").json == []
    clikae("resume", "nothing", "like", "it", check=False).refuses("nothing like it")


def test_a_session_that_is_open_there_is_not_opened_again_unasked(clikae, box, terminal):
    there = box.session(box.tank("claude/work"), "Server work")
    box.open_session(there)
    assert "already open on claude/work" in clikae.spawn("resume", "server").err
    shell = terminal()
    for answer in ("", "1"):
        shell.run("clear; clikae resume server --host box")
        shell.wait_for("already open", "1  Resume on claude/work anyway", "What now?")
        shell.run(answer)
        shell.wait_for_shell()
        assert ("Resuming" in shell.screen) == bool(answer)


def test_on_a_terminal_a_carried_session_goes_on_in_that_terminal(clikae, box, session, terminal):
    clikae.stand_in("claude", script='#!/bin/sh\ntest -t 0 && read -r typed && echo "got $typed"')
    shell = terminal()
    shell.run("CLIKAE_LANG=de clikae to claude@box")
    shell.wait_for("übertragen (claude/a → claude/work@box)", "Resuming")
    shell.run("walnut")
    shell.wait_for("got walnut")


def test_a_host_without_a_tank_of_that_engine_says_how_to_make_one(clikae, box, session):
    refused = send(clikae, session, to="codex@box", check=False)
    assert "On box: There is no codex tank" in refused.err
    assert "clikae init codex NAME" in refused.err


def test_to_another_engine_it_goes_as_an_import(clikae, box, session):
    box.codex("c")
    carried = send(clikae, session, to="codex/c@box").json
    assert carried["mechanism"] == "import"
    assert f"Read {box.project}/a.py." in texts_of(box, carried["session"])
    assert box.usage("tank") == {}


def test_both_machines_boundaries_hold(clikae, box, session):
    other = box.claude("other")
    before = snapshot(other)

    def refused(*words):
        send(clikae, session, to="claude/other@box", check=False).refuses(*words)
        assert snapshot(other) == before

    clikae("bind", "claude", "a", clikae.project)
    refused("is bound", "--yes")
    assert send(clikae, session).json["to"] == "claude/work"  # the same account
    clikae("bind", "--off")
    box("bind", "claude", "work", box.project)
    refused("On box", "--yes")
    box("bind", "--off")
    clikae("solo", "claude", "a")
    refused("solo", "--yes")
    clikae("bind", "claude", "a")
    refused("is bound", "--yes")
    clikae("bind", "--off")
    box("solo", "claude", "other")
    send(clikae, session, "--yes", to="claude/other@box", check=False).refuses("On box", "solo")
    box("solo", "claude", "other", "--off")
    assert send(clikae, session, "--yes", to="claude/other@box").json["to"] == "claude/other"


@pytest.mark.parametrize("direction", ["there", "here"])
def test_a_carry_that_is_cut_off_halfway_changes_nothing(clikae, machines, direction):
    clikae.stand_in("claude")
    line = BreakingLine(machines.sshd.port, 1_000_000)
    box = machines.add("box", port=line.port)
    source, target = (clikae, box) if direction == "there" else (box, clikae)
    session = source.session(source.claude("a"), reply=random.Random(1).randbytes(2**21).hex())
    tank = target.claude("a")
    before = snapshot(tank)
    words = ["to", "claude/a@box"] if direction == "there" else ["resume", session.id, "--here"]
    cut = clikae.spawn(*words, check=False)
    assert (cut.code, cut.out) == (1, "")
    assert "box" in cut.err
    assert snapshot(tank) == before
    line.after_bytes = 10**9
    assert clikae.spawn(*words).code == 0
    assert texts_of(target, session.id) == texts_of(source, session.id)
    line.close()


def archive_of(*members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, kind, data in (*members, (".clikae-end", tarfile.REGTYPE, b"")):
            member = tarfile.TarInfo(name)
            member.type, member.size, member.linkname = kind, len(data), ".."
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def test_what_a_machine_sends_can_put_only_a_session_into_the_tank(clikae, box, session):
    place = {"root": str(clikae.project), "inside": ".", "from_home": "project"}
    departure = {"session": session.id, "title": "", "engine": "claude", "tank": "a"}
    departure |= {"account": None, "place": place, "can_travel_whole": True}

    def arrive(archive, **changes):
        wish = {"departure": departure | changes, "tank": "work"}
        request = {"protocol": 1, "asks": "arrive", "sender": "../laptop", "details": wish}
        done = subprocess.run(
            [box.bin / "clikae", "hosts", "serve"],
            input=json.dumps(request).encode() + b"\n" + archive,
            env=os.environ | {"HOME": str(box.home)},
            capture_output=True,
        )
        error = json.loads(done.stdout.partition(MARK)[2])["error"]
        return error and error[0]

    tank = box.tank("claude/work")
    before = snapshot(tank)
    own = (f"projects/p/{session.id}.jsonl", tarfile.REGTYPE, session.path.read_bytes())
    for stray in (
        ("../stray", tarfile.REGTYPE, b"x"),
        (str(box.home / "stray"), tarfile.REGTYPE, b"x"),
        ("stray", tarfile.SYMTYPE, b""),
        ("stray", tarfile.LNKTYPE, b""),
    ):
        assert arrive(archive_of(own, stray)) == "bad_bundle"
    assert arrive(archive_of(own)[:-20]) == arrive(archive_of()) == "bad_bundle"
    assert arrive(archive_of(own), session="../x") == "request_not_understood"
    assert arrive(archive_of(own), place=place | {"inside": ".."}) == "subfolder_not_here"
    assert snapshot(tank) == before
    assert not list(box.root.rglob("stray"))
    settings = [(name, tarfile.REGTYPE, b"{}") for name in (".credentials.json", "settings.json")]
    assert arrive(archive_of(own, *settings)) is None
    changed = [path for path, data in snapshot(tank).items() if data != before.get(path)]
    assert [path.name for path in changed] == [f"{session.id}.jsonl"]


@pytest.mark.parametrize("engine", ["claude", "codex", "grok", "opencode", "kimi"])
def test_the_real_engine_goes_on_with_it_there_and_back(clikae, real, machines, engine):
    box = machines.add("box")
    real.tank(engine, "a")
    Real(box, real.mocks).tank(engine, "b")
    assert real.ask(engine, "a", "Remember the word walnut.").code == 0
    carried = clikae("to", f"{engine}/b@box", "--no-launch", "--json").json

    def go_on(machine, tank, session, prompt):
        with pytest.MonkeyPatch.context() as there:
            there.setenv("HOME", str(machine.home))
            there.chdir(machine.project)
            done = Real(machine, real.mocks).go_on(engine, tank, session, prompt, *allow)
        assert done.code == 0, done

    allow = ["--allow-account-switch"] * (engine == "claude")
    go_on(box, "b", carried["session"], "And hazel.")
    assert real.received(engine, "b", "walnut", "And hazel.")
    if engine == "claude":
        clikae.spawn("resume", carried["session"], "--here", "--", "-p", "And pecan.")
        assert real.received(engine, "a", "walnut", "And hazel.", "And pecan.")
        rows = clikae("usage", "--by", "tank", "--hosts", "--json").json["rows"]
        assert {row["host"]: row["requests"] for row in rows} == {None: 2, "box": 1}
        clikae.spawn("to", "claude/b@box", "--", "-p", "And almond.")
        assert real.received(engine, "b", "And pecan.", "And almond.")


def test_claudes_interface_opens_there_and_is_found_again_in_tmux(clikae, real, machines, terminal):
    box = machines.add("box")
    real.tank("claude", "a")
    Real(box, real.mocks).tank("claude", "b", "a")
    assert real.ask("claude", "a", "Remember the word walnut.").code == 0
    write(box.store / "config.toml", "[launch]\ntmux = true\n")
    shell = terminal()
    shell.run("clikae to claude@box")
    shell.wait_for("❯", "Remember the word walnut.")
    shell.submit("And hazel.")
    eventually(lambda: real.received("claude", "", "walnut", "And hazel."), lambda: shell.screen)
    shell.press("C-b", "d")
    shell.wait_for_shell()
    shell.run("clear; clikae resume walnut --host box")
    shell.wait_for("already open", "1  Attach to it")
    shell.run("1")
    shell.wait_for("And hazel.")
    assert [row["host"] for row in clikae("ps", "--hosts", "--json").json] == ["box"]
    shell.submit("/exit")
    shell.wait_for_shell()


def go_on_there(box, session):
    there = session.continued_in(box.tank("claude/work"))
    [there.path] = box.store.rglob(f"{session.id}.jsonl")
    there.cwd = str(box.project)
    return there.turn("More.")


def test_an_accounts_limit_goes_with_the_session_and_outlasts_its_return(clikae, box, session):
    session.limit()
    assert "claude/work is dry" in send(clikae, session).err
    assert box.states() == {"claude/work": "dry"}
    assert "is dry" in clikae.spawn("resume", session.id, "--host", "box").err
    clikae.spawn("resume", session.id, "--here")
    clikae.forget_cache()
    assert clikae.states() == {"claude/a": "dry"}


def test_a_session_comes_back_to_its_worktree_and_as_it_was_written(clikae, box):
    worktree = clikae.home / "fix"
    repository(clikae.project, worktree)
    for project in (clikae.project, repository(box.project)):
        git("remote", "add", "origin", "git@example.com:acme/api.git", cwd=project)
    prompt = f"Copy {worktree}/a.py to {box.project}/a.py."
    session = clikae.session(clikae.tank("claude/a"), prompt, cwd=worktree)
    send(clikae, session)
    go_on_there(box, session)
    back = clikae.spawn("resume", session.id, "--here")
    assert json.loads(back.out)["cwd"] == str(worktree)
    assert texts_of(clikae, session.id) == [prompt, "Done.", "More.", "Done."]
    assert len(clikae("sessions", "--all", "--json").json) == 1


def test_a_project_is_found_through_a_link_in_the_home(clikae, box):
    (clikae.root / "disk/api").mkdir(parents=True)
    (clikae.home / "code").symlink_to(clikae.root / "disk")
    (box.home / "code/api").mkdir(parents=True)
    session = clikae.session(clikae.tank("claude/a"), cwd=clikae.root / "disk/api")
    assert send(clikae, session).json["cwd"] == str(box.home / "code/api")


def test_a_flag_that_cannot_apply_is_refused(clikae, box, session):
    send(clikae, session, "--cwd", ".", check=False).refuses("means nothing on the other machine")
    send(clikae, session, "--full", check=False).refuses("--full is for")
