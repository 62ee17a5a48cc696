import math

import pytest

import clikae as api
from tests.harness import snapshot, write
from tests.lab.conftest import ENGINE
from tests.lab.editing import Editing

CHECK = "! grep -q bad *.txt"


def edits(clikae, count, bad):
    """A session with a reply after each edit. Returns it, and the step of the bad edit."""
    session = Editing(clikae, {"a.txt": "".join(f"line {n}.\n" for n in range(count))})
    steps = []
    for number in range(count):
        steps.append(session.edit("a.txt", f"line {number}.", "bad" if number == bad else "fine"))
        session.reply()
    return session, None if bad is None else steps[bad]


@pytest.mark.parametrize(
    ("count", "bad"), [(1, 0), (1, None), (5, 0), (5, 3), (5, 4), (5, None), (7, 6), (16, 9)]
)
def test_it_finds_the_step_in_few_runs_and_leaves_nothing_behind(clikae, count, bad):
    session, step = edits(clikae, count, bad)
    before = snapshot(clikae.project)
    runs = clikae.home / "runs"
    found = api.bisect(session.id, f"echo $CLIKAE_STEP >> {runs}; touch junk; {CHECK}")
    assert found["first_bad_step"] == step
    assert found["outcome"] == ("found" if step else "never_fails")
    assert runs.read_text().split() == [str(one["step"]) for one in found["checked"]]
    assert len(found["checked"]) <= math.log2(count) + 2
    assert all(one["passed"] == (not step or one["step"] < step) for one in found["checked"])
    assert snapshot(clikae.project) == before
    assert not list(clikae.store.rglob("a.txt"))


def test_it_shows_the_step_and_how_to_replay_its_turn(clikae):
    session = Editing(clikae, {"a.txt": "one\n"})
    session.reply()
    turn = session.prompt("Change it.")
    step = session.edit("a.txt", "one", "bad")
    said = clikae("bisect", session.id, "--check", "! grep bad a.txt").out
    assert f"first fails after step {step}.\n  Edit: a.txt\n  It changed a.txt.\n│ bad" in said
    assert f"--at {turn} --prompt {turn}=TEXT --files then --through end" in said


@pytest.mark.parametrize("is_edited_later", [False, True])
def test_a_shell_command_can_be_the_bad_step(clikae, is_edited_later):
    session = Editing(clikae, {"a.txt": "one\ntwo\n", "b.txt": "b\n"})
    session.edit("b.txt", "b", "B")
    session.shell("cat a.txt")
    step = session.shell("sed -i s/one/bad/ a.txt", {"a.txt": "bad\ntwo\n"})
    session.shell("pytest a.txt")
    session.edit(*(("a.txt", "two", "2") if is_edited_later else ("b.txt", "B", "BB")))
    done = clikae("bisect", session.id, "--check", CHECK, "--json")
    assert (done.json["first_bad_step"], done.json["changed_files"]) == (step, ["a.txt"])
    assert "may have changed a.txt" in done.err


def test_it_says_so_if_the_check_always_fails_or_never_does(clikae):
    session, _ = edits(clikae, 3, None)
    assert "fails from the start" in clikae("bisect", session.id, "--check", "false").out
    found = clikae("bisect", session.id, "--check", "sleep 9", "--timeout", 0.2, "--json").json
    assert (found["outcome"], found["first_bad_step"]) == ("fails_from_start", None)
    assert found["checked"] == [{"step": 0, "passed": False}]
    assert "never fails" in clikae("bisect", session.id, "--check", "true").out


def test_a_check_that_was_written_today_can_be_used(clikae):
    session, step = edits(clikae, 4, 2)
    write(clikae.project / "check.sh", CHECK)
    assert api.bisect(session.id, "sh check.sh")["first_bad_step"] == step


def test_a_check_that_cannot_work_is_refused_or_warned_of(clikae):
    session, _ = edits(clikae, 1, 0)
    clikae("bisect", session.id, "--check", "pytset -q", check=False).refuses("pytset")
    clikae("bisect", session.id, "--check", " ", check=False).refuses("check")
    absolute = clikae("bisect", session.id, "--check", f"test -f {clikae.project}/a.txt")
    assert "give it relative paths" in absolute.err


def test_a_tank_that_has_the_name_of_a_new_verb_keeps_it(clikae):
    clikae.stand_in("claude")
    for name in ("bisect", "import"):
        tank = clikae.claude(name)
        assert clikae.spawn(name).json["env"]["CLAUDE_CONFIG_DIR"] == str(tank)


def test_on_a_terminal_it_offers_the_reader_and_a_replay(clikae, terminal):
    clikae.stand_in("claude", script=ENGINE)
    session, step = edits(clikae, 4, 2)
    shell = terminal()
    command = f"clear; clikae bisect {session.id} --check '{CHECK}'"
    shell.run(command)
    shell.wait_for(f"Read the session at step {step}", "What now?")
    shell.run("1")
    shell.wait_for("+ bad", f"step {step} of")
    shell.press("C-c")
    shell.wait_for_shell()
    shell.run(command)
    shell.wait_for("What now?")
    shell.run("2")
    shell.wait_for("│ Make it so.", "in its place")
    shell.run("Do it well.")
    shell.wait_for("Rebuilt exactly: a.txt", "The check passes.")


def test_a_file_that_a_command_made_is_not_there_from_the_start(clikae):
    session = Editing(clikae, {"a.txt": "good\n"})
    session.edit("a.txt", "good", "fine")
    step = session.shell("cat > new.txt <<END\nbad\nEND", {"new.txt": "bad\n"})
    session.reply()
    assert api.bisect(session.id, CHECK)["first_bad_step"] == step


def test_a_move_keeps_a_files_old_time_and_is_found_all_the_same(clikae):
    session = Editing(clikae, {"a.txt": "good\n", "old.bak": "bad\n"})
    (clikae.project / "old.bak").rename(clikae.project / "a.txt")
    step = session.shell("mv old.bak a.txt")
    session.reply()
    assert api.bisect(session.id, CHECK)["first_bad_step"] == step


def test_a_change_of_line_ends_alone_is_found(clikae):
    session = Editing(clikae, {"a.txt": "a\nb\n"})
    step = session.shell("unix2dos a.txt", {"a.txt": "a\r\nb\r\n"})
    session.reply()
    assert api.bisect(session.id, "grep -qx a a.txt")["first_bad_step"] == step


def test_what_a_hook_did_after_an_edit_belongs_to_that_edit(clikae):
    session = Editing(clikae, {"a.txt": "one\ntwo\n"})
    step = session.edit("a.txt", "one", "1")
    write(clikae.project / "a.txt", "1 bad\ntwo\n")
    session.edit("a.txt", "two", "2")
    found = api.bisect(session.id, CHECK)
    assert found["first_bad_step"] == step
    assert found["rebuilt"]["uncertain"] == [{"path": "a.txt", "taken_from": "edits"}]


def test_it_names_the_other_commands_that_may_have_done_it(clikae):
    session = Editing(clikae, {"a.txt": "one\n"})
    first = session.shell("python generate.py", {"a.txt": "bad\n"})
    session.shell("black .", {"a.txt": "bad \n"})
    session.reply()
    assert api.bisect(session.id, CHECK)["other_suspects"] == [first]
    assert f"the command of step {first} may" in clikae("bisect", session.id, "--check", CHECK).out


def test_an_imported_command_is_found_by_its_words(clikae):
    session = Editing(clikae, {"a.txt": "one\n"})
    session.shell("ls")
    step = session.shell("sed -i s/one/bad/ a.txt", {"a.txt": "bad\n"})
    session.reply()
    clikae("export", session.id, "-o", clikae.home / "run.json")
    imported = api.import_session(clikae.home / "run.json", "claude/a")["id"]
    done = clikae("bisect", imported, "--check", CHECK, "--json")
    assert done.json["first_bad_step"] == step
    assert "were imported, and have no times" in done.err


def test_it_warns_of_a_check_that_could_not_start(clikae):
    session, _ = edits(clikae, 1, None)
    assert "may not have run" in clikae("bisect", session.id, "--check", "./absent.sh").err
    assert "may not have run" not in clikae("bisect", session.id, "--check", "false").err
