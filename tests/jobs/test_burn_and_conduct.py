"""The rules that hold whatever the engine, with a stand-in that prints claude's stream."""

import json
import os
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest

from clikae.failover import policy
from clikae.failover.failover import Failover
from clikae.jobs import logs
from clikae.system import logged_process
from tests.harness import write
from tests.rig.terminal import eventually

# The tank's file `script`, or else the prompt, is run as Python.
CLAUDE = f"""#!{sys.executable} -IS
import json, os, subprocess, sys, time
from pathlib import Path
tank = Path(os.environ["CLAUDE_CONFIG_DIR"])
def emit(kind, **fields): print(json.dumps(dict(type=kind, session_id="s", **fields)), flush=True)
def tool(name): emit("assistant", message=dict(model="m", content=[dict(type="tool_use", name=name)]))
def say(text): emit("result", is_error=False, result=text)
def save(): Path("out").write_text(tank.name); say("Done.")
def dry(seconds=3600):
    words, quota = "You've hit your limit · resets soon", dict(rate_limit_info=dict(resetsAt=time.time() + seconds))
    emit("assistant", api_error="usage_limit_reached", api_error_params=quota, message=dict(content=words))
    emit("result", is_error=True, result=words)
    sys.exit(1)
prompt = sys.stdin.read()
exec((tank / "script").read_text() if (tank / "script").exists() else prompt)
"""  # noqa: E501
LEAVES_A_DAEMON = """
command = '"$0" -c "import time; time.sleep(60)" & echo $! > pid.tmp'
subprocess.run(["sh", "-c", command, sys.executable], start_new_session=True)
os.rename("pid.tmp", "pid"); tool("Bash"); time.sleep(60)
"""
BURN = ["burn", "claude", "a", "--artifact", "out"]


@pytest.fixture(autouse=True)
def tanks(clikae):
    clikae.stand_in("claude", script=CLAUDE)
    return {name: clikae.claude(name) for name in "abcd"}


def burn(clikae, prompt, *flags):
    result = clikae(*BURN, "--json", "--prompt", prompt, *flags, check=False)
    assert result.out.count("\n") == 1
    report = json.loads(result.out)
    assert result.code == (0 if report["ok"] else 1)
    return report


@pytest.mark.parametrize(
    ("prompt", "reason"),
    [
        ("save()", "artifact produced"),
        ("say('nothing to do')", "no fresh artifact and no limit"),
        ("Path('out').write_text(''); say('x')", "no fresh artifact and no limit"),
        ("Path('out').write_text('half'); sys.exit('boom')", "engine failed"),
        ('say("You\'ve hit your weekly limit · resets 5pm")', "no fresh artifact and no limit"),
    ],
)
def test_only_a_good_end_with_a_fresh_artifact_succeeds(clikae, prompt, reason):
    write(clikae.project / "out", "from an earlier run")
    report = burn(clikae, prompt)
    assert report["reason"] == reason
    assert report["ok"] == (reason == "artifact produced")
    assert report["rerouted_from"] == []


def test_the_reserve_is_the_ring_less_the_dry_the_solo_and_those_in_use(clikae, tanks):
    more = {
        "twin": clikae.claude("twin", "a"),
        "out": clikae.tank("claude/out"),
        "last": clikae.claude("last"),
    }
    write(
        clikae.store / "order",
        "".join(f"claude/{name}\n" for name in "last a twin out b c d".split()),
    )
    write(tanks["a"] / "script", "dry()")
    clikae.session(tanks["b"]).limit()
    clikae("solo", "claude", "c")
    write(tanks["d"] / "sessions/1.json", {"pid": os.getpid()})
    report = burn(clikae, "save()")
    assert report["tank"] == more["last"].name
    assert report["rerouted_from"] == ["claude/a"]
    assert "terms" not in clikae(*BURN, "--prompt", "save()").err
    assert burn(clikae, "save()", "--allow-active")["tank"] == "d"
    assert burn(clikae, "save()", "--to", "b")["tank"] == "b"
    assert "burn: claude/a → claude/b (fresh)" in clikae("status").out


def test_when_all_are_dry_it_says_so_and_the_gauge_knows(clikae):
    assert "terms" in clikae(*BURN, "--prompt", "dry()", check=False).err
    assert set(clikae.states().values()) == {"dry"}
    report = burn(clikae, "dry()", "--no-reroute")
    assert report["reason"] == "tank ran dry and --no-reroute is set"
    assert report["reset"] == "resets soon"
    assert burn(clikae, "dry()")["reason"] == "every reachable tank is dry"


def test_a_solo_tanks_work_stays_on_it(clikae):
    clikae("solo", "claude", "a")
    assert burn(clikae, "dry()")["rerouted_from"] == ["claude/a"]
    clikae(
        "burn", "claude/b", "--artifact", "out", "--prompt", "save()", "--to", "a", check=False
    ).refuses("solo")


def test_wait_sleeps_until_the_first_reset(clikae, tanks, monkeypatch):
    monkeypatch.setattr(policy, "WAKE_GRACE_SECONDS", 0)
    write(tanks["b"] / "script", "(tank / 'script').unlink(); dry(2)")
    report = burn(clikae, "save() if tank.name == 'b' else dry()", "--wait")
    assert report["ok"] is True
    assert report["tank"] == "b"
    assert len(report["rerouted_from"]) == 4


def test_fresh_trashes_the_old_artifact(clikae):
    write(clikae.project / "out", "old")
    assert burn(clikae, "assert not Path('out').exists(); save()", "--fresh")["ok"]
    assert (clikae.home / ".local/share/Trash/files/out").read_text() == "old"


def test_the_users_own_pattern_adds_a_limit(clikae, monkeypatch):
    monkeypatch.setenv("CLIKAE_LIMIT_PATTERN", "budget[[:space:]]gone")
    assert burn(clikae, "save() if tank.name == 'b' else sys.exit('Budget gone')")[
        "rerouted_from"
    ] == ["claude/a"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--prompt-file missing", "no prompt file"),
        ("--prompt x --artifact nowhere/out", "Nothing can be written"),
        ("--prompt x --add-dir nowhere", "not a folder"),
        ("--prompt x --prompt-file y", "two prompts"),
        ("--prompt x --to nobody", "no claude tank"),
        ("--prompt x --to b --no-reroute", "stays on one tank"),
        ("--prompt x --timeout soon", "--timeout"),
        ("--prompt=", "empty"),
        ("--prompt x --artifact= --fresh", "--artifact is empty"),
        ("--prompt x --artifact . --fresh", "is a folder"),
        ("", "nothing to run"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs_and_still_gives_one_object(clikae, flags, words):
    clikae(*BURN, *flags.split(), check=False).refuses(words)
    report = json.loads(clikae(*BURN, "--json", *flags.split(), check=False).out)
    assert report["ok"] is False
    assert report["run_id"] is None
    assert words in report["detail"]
    assert not (clikae.store / "logs").exists()


def is_gone(clikae):
    try:
        return (
            psutil.Process(int((clikae.project / "pid").read_text())).status()
            == psutil.STATUS_ZOMBIE
        )
    except psutil.NoSuchProcess:
        return True


def test_a_timeout_ends_the_whole_tree(clikae):
    assert burn(clikae, LEAVES_A_DAEMON, "--timeout", "2")["reason"] == "timed out"
    assert is_gone(clikae)


@pytest.mark.parametrize("command", [BURN, ["conduct", "--leg", "claude/a"]])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_so_does_ctrl_c(clikae, command, number):
    argv = ["clikae", *command, "--json", "--prompt", LEAVES_A_DAEMON]
    # A background job inherits it as ignored.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(argv, stdout=subprocess.PIPE, preexec_fn=heed_ctrl_c) as job:
        eventually((clikae.project / "pid").exists)
        job.send_signal(number)
        assert command != BURN or json.load(job.stdout)["detail"] == "interrupted"
    assert job.returncode == 130
    assert is_gone(clikae)


def test_something_left_running_does_not_hold_the_burn_up(clikae):
    assert burn(
        clikae, "Path('pid').write_text(str(subprocess.Popen(['sleep', '600']).pid)); save()"
    )["ok"]
    os.kill(int((clikae.project / "pid").read_text()), signal.SIGKILL)


def test_output_goes_to_a_private_log_within_its_limits(clikae, monkeypatch):
    monkeypatch.setattr(logged_process, "MAX_LOG_BYTES", 10**6)
    monkeypatch.setattr(logs, "KEPT_LOGS", 2)
    for _ in range(3):
        report = burn(clikae, "print('x' * 20_000_000); save()")
    assert report["ok"]
    assert len(list((clikae.store / "logs").iterdir())) == 2
    assert os.stat(report["log"]).st_size // 1000 == 1000
    assert os.stat(report["log"]).st_mode & 0o777 == 0o600


def test_progress_shows_on_a_terminal(clikae, terminal):
    write(
        clikae.project / "job",
        "tool('Grep')\nwhile not Path('go').exists(): time.sleep(0.05)\nsave()",
    )
    screen = terminal()
    screen.run("clikae burn claude a --artifact out --prompt-file job")
    screen.wait_for("claude/a · 0:0", " · Grep")
    screen.press("C-c")
    screen.wait_for_shell()
    screen.run(
        "clear; clikae conduct --leg claude/a --leg claude/b --leg claude/z --prompt-file job"
    )
    screen.wait_for("claude/b  running  0:0", "Grep", "NOTANK")
    write(clikae.project / "go", "")
    assert "running" not in screen.wait_for("2 of 3 answered")


def test_conduct_gives_each_leg_its_status(clikae, tanks):
    scripts = {
        "a": "say('Forty-two.')",
        "b": "dry()",
        "c": "say(' ')",
        "d": "print('Error: x'); sys.exit('boom')",
    }
    for name, script in (scripts | {"slow": "time.sleep(60)"}).items():
        write(clikae.claude(name) / "script", script)
    for key in ("claude/out", "gh/x", "codex/x"):
        clikae.tank(key)
    wanted = {"claude/a": "CAPTURED", "claude/b": "DRY", "claude/c": "EMPTY", "claude/d": "FAILED"}
    wanted |= {
        "claude/slow": "TIMEOUT",
        "claude/out": "SIGNEDOUT",
        "claude/z": "NOTANK",
        "nope/z": "NOTANK",
    }
    wanted |= {"gh/x": "NORECIPE", "codex/x": "NOPATH"}
    legs = [f"--leg={leg}" for leg in wanted]
    report = clikae(
        "conduct", *legs, "--prompt", "?", "--timeout", "3", "--out-dir", "answers", "--json"
    ).json
    assert {f"{leg['engine']}/{leg['tank']}": leg["status"] for leg in report["legs"]} == wanted
    assert report["captured"] == 1
    assert report["dry"] == 1
    assert report["other"] == 8
    assert report["legs"][0]["output_bytes"] == 11
    assert (clikae.project / "answers/claude-a.txt").read_text() == "Forty-two.\n"
    assert (clikae.project / "answers/claude-b.status").read_text() == "DRY\n"
    assert clikae.states()["claude/b"] == "dry"
    assert clikae("conduct", "--leg", "claude/b", "--prompt", "?", check=False).code == 1


def test_eight_legs_wait_side_by_side(clikae):
    meet = "Path(tank.name).touch()\nwhile len(os.listdir()) < 8: time.sleep(0.05)\nsay('met')"
    legs = [f"--leg=claude/{clikae.claude(f't{n}').name}" for n in range(8)]
    assert (
        clikae("conduct", *legs, "--prompt", meet, "--timeout", "60", "--json").json["captured"]
        == 8
    )


@pytest.mark.parametrize(
    "leg", ["claude", "claude/", "/a", "claude/a/b", "claude/../a", "claude/a"]
)
def test_a_malformed_leg_stops_them_all(clikae, leg):
    clikae("conduct", "--leg", "claude/a", "--leg", leg, "--prompt", "save()", check=False).refuses(
        "leg"
    )
    assert not (clikae.project / "out").exists()


def test_a_folder_is_an_artifact_too_and_its_parent_stays_closed(clikae):
    write(clikae.project / "out/old", "x")
    write(clikae.project / "out/older", "x")
    assert not burn(clikae, "os.unlink('out/old'); say('x')")["ok"]
    assert burn(
        clikae, "Path('out/new').write_text(sys.argv[sys.argv.index('--add-dir') + 1]); say('x')"
    )["ok"]
    assert (clikae.project / "out/new").read_text() == str(clikae.project / "out")


def test_half_an_artifact_is_no_success_if_the_next_tank_was_stopped(clikae, tanks):
    write(tanks["a"] / "script", "Path('out').write_text('half'); dry()")
    assert (
        burn(clikae, "emit('result', stop_reason='cancelled')")["reason"]
        == "no fresh artifact and no limit"
    )


@pytest.mark.parametrize("engine", ["codex", "grok"])
def test_a_tank_in_use_is_passed_over_on_any_engine(clikae, monkeypatch, engine):
    clikae.stand_in(engine, script="#!/bin/sh\necho spent >&2; exit 1\n")
    monkeypatch.setenv("CLIKAE_LIMIT_PATTERN", "spent")
    _, chatting, _ = (getattr(clikae, engine)(name) for name in "abc")
    pointed = os.environ | {f"{engine.upper()}_HOME": str(chatting)}
    with subprocess.Popen(
        [sys.executable, "-c", "input()"],
        stdin=subprocess.PIPE,
        env=pointed,
        stderr=subprocess.DEVNULL,
    ):
        report = json.loads(
            clikae(
                "burn", engine, "a", "--artifact", "out", "--prompt", "x", "--json", check=False
            ).out
        )
    assert report["rerouted_from"] == [f"{engine}/a", f"{engine}/c"]


def make_others_busy(tanks):
    return [write(tanks[name] / "sessions/1.json", {"pid": os.getpid()}) for name in "bcd"]


def test_busy_has_a_code_of_its_own(clikae, tanks):
    make_others_busy(tanks)
    report = burn(clikae, "dry()")
    assert report["code"] == "busy"
    assert report["reason"] == "every tank with fuel is in use"


def test_wait_takes_the_first_tank_that_comes_free(clikae, tanks):
    _, status_of_c, _ = make_others_busy(tanks)
    command = [
        clikae.bin / "clikae",
        *BURN,
        "--wait",
        "--json",
        "--prompt",
        "dry() if tank.name == 'a' else save()",
    ]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as job:
        eventually(lambda: '"claude/c": "in_use"' in clikae.log)
        status_of_c.unlink()
        assert json.load(job.stdout)["tank"] == "c"


def test_the_engine_is_not_started_on_a_tank_that_is_known_to_be_dry(clikae, tanks):
    clikae.session(tanks["a"]).limit()
    write(tanks["a"] / "script", "(tank / 'ran').touch(); dry()")
    report = burn(clikae, "save()")
    assert report["tank"] == "b"
    assert report["rerouted_from"] == ["claude/a"]
    assert not (tanks["a"] / "ran").exists()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_is_reported_as_an_interruption(clikae, number):
    command = [
        clikae.bin / "clikae",
        *BURN,
        "--json",
        "--prompt",
        "Path('up').touch(); time.sleep(60)",
    ]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as job:
        eventually((clikae.project / "up").exists)
        job.send_signal(number)
        report = json.load(job.stdout)
    assert job.returncode == 130
    assert report["code"] == report["reason"] == "interrupted"


def test_a_tank_that_runs_on_a_kept_token_is_not_signed_out(clikae, tanks, monkeypatch):
    (tanks["a"] / ".credentials.json").unlink()
    write(tanks["a"] / ".claude.json", {})
    assert burn(clikae, "save()")["code"] == "signed_out"
    write(clikae.store / "config.toml", '[launch]\nkeep_env = ["CLAUDE_CODE_OAUTH_TOKEN"]\n')
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "fake-ok.kept")
    assert burn(clikae, "save()")["code"] == "produced"


def test_a_burn_that_cannot_begin_has_the_code_of_its_error(clikae):
    assert burn(clikae, "save()", "--to", "nowhere")["code"] == "unknown_tank"
    assert burn(clikae, "save()", "--nonsense")["code"] == "usage"


def test_wait_follows_a_rename_just_before_the_reset(clikae, tanks, monkeypatch):
    monkeypatch.setattr(policy, "WAKE_GRACE_SECONDS", 0)
    count_down = Failover.count_down

    def rename_meanwhile(*args):
        if tanks["a"].exists():
            clikae.spawn("rename", "claude", "a", "z", "-f")
        count_down(*args)

    monkeypatch.setattr(Failover, "count_down", rename_meanwhile)
    report = burn(clikae, "dry(3) if tank.name == 'a' else save()", "--wait", "--no-reroute")
    assert report["tank"] == "z"
    assert report["ok"]
