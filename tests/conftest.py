"""Every test runs in a throwaway home, with a bare environment."""

import gc
import importlib
import os
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
import time_machine
from hypothesis import HealthCheck, settings

from clikae.system import platforms
from clikae.system.keychain import macos
from clikae.text import language
from tests.harness import NOW, Harness, write
from tests.rig import interpreter, isolation, without_proc
from tests.rig.keyring import SecretService
from tests.rig.shells import Shell
from tests.rig.terminal import Terminal

pytest_plugins = [
    "tests.jobs.stand_in",
    "tests.rig.lite_install",
    "tests.rig.machines",
    "tests.rig.real_engines",
    "tests.rig.real_tools",
]

OUTSIDE = dict(os.environ)
LONG = bool(OUTSIDE.get("CLIKAE_TEST_LONG"))
ON_LINUX = sys.platform == "linux"
os.environ.pop("NO_COLOR", None)
isolation.install()

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=600 if LONG else 60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Only these programs are on PATH, so that no test can start an engine that is installed on the
# machine.
_PROGRAMS = tuple(
    """bash cat clear cp dirname env find fish git grep ln ls node ps setpriv sh sleep
    stty tmux touch uname zsh mkdir rm mount umount bwrap dbus-daemon
    dbus-send desktop-file-validate gnome-keyring-daemon secret-tool""".split()
)
_FOUND = {name: path for name in _PROGRAMS if (path := shutil.which(name))}


@pytest.fixture(scope="session")
def short_folder():
    """For sockets and `#!` lines.

    pytest's own folders have paths that are too long for them on a Mac.
    """
    with tempfile.TemporaryDirectory(prefix="ck-", dir="/var/tmp") as folder:
        yield Path(folder).resolve()


@pytest.fixture(scope="session")
def interpreters(short_folder):
    return {
        "with-proc": interpreter.make(short_folder / "with-proc"),
        "without-proc": interpreter.make(short_folder / "without-proc", without_proc=ON_LINUX),
    }


@pytest.fixture
def proc(request):
    """Whether clikae can read /proc in this test. `pytest_generate_tests` decides."""
    return getattr(request, "param", "with-proc")


@pytest.fixture(autouse=True)
def clikae(tmp_path, monkeypatch, capfd, short_folder, interpreters, proc):
    programs = interpreters[proc]
    monkeypatch.setattr(sys, "executable", str(programs / "python"))
    monkeypatch.setattr(macos, "SECURITY", str(programs / "security"))
    if proc == "without-proc" and ON_LINUX:
        without_proc.hide_proc(monkeypatch.setattr)
        without_proc.limit_psutil(importlib.import_module("psutil"), monkeypatch.setattr)
    harness = Harness(tmp_path.resolve(), capfd)
    for name, path in _FOUND.items():
        (harness.bin / name).symlink_to(path)
    for name in list(os.environ):
        if not name.startswith(("PYTEST", "TEXTUAL_SNAPSHOT", "COVERAGE")):
            monkeypatch.delenv(name)
    sockets = tempfile.mkdtemp(dir=short_folder)
    bare = {
        "HOME": harness.home,
        "PATH": harness.bin,
        "TMPDIR": harness.root / "tmp",
        "TMUX_TMPDIR": sockets,
    }
    bare |= {
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "TERM": "xterm-256color",
        "TZ": "UTC",
        "USER": "dev",
    }
    for name, value in bare.items():
        monkeypatch.setenv(name, str(value))
    for module in [name for name in sys.modules if name.startswith("send2trash")]:
        del sys.modules[module]  # it finds the trash once, on import
    monkeypatch.chdir(harness.project)
    time.tzset()
    yield harness
    language.use(language.ENGLISH)
    # One that is still at work would otherwise write its log into the next test's home.
    for thread in threading.enumerate():
        if thread.name.startswith("clikae-"):
            thread.join(2)


@pytest.fixture
def clock():
    """The moment at which the samples are to be read."""
    with time_machine.travel(NOW, tick=False) as traveller:
        yield traveller


@pytest.fixture
def zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    return move_to


@pytest.fixture
def terminal():
    """Call it once the environment is as the shell should have it."""
    opened = []

    def open_terminal(**options):
        opened.append(Terminal(**options))
        return opened[-1]

    yield open_terminal
    for one in opened:
        one.close()


@pytest.fixture(params=["bash", "zsh", "fish", "pwsh"])
def each_shell(request, clikae, monkeypatch):
    """Each real shell in turn, as the user's own."""
    name = request.param
    if name == "pwsh":
        program = shutil.which("pwsh", path=OUTSIDE["PATH"])
        if program is None:
            pytest.skip("PowerShell is not installed: use scripts/test")
        clikae.stand_in("pwsh", script=f'#!/bin/sh\nexec "{program}" -NoLogo "$@"\n')
        monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
        monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")
    monkeypatch.setenv("SHELL", f"/bin/{name}")
    return Shell(name)


@pytest.fixture
def keyring(monkeypatch):
    service = SecretService()
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", service.address)
    yield service
    service.close()


@pytest.fixture
def mac(clikae, monkeypatch):
    """Commands run in this process take this for macOS. Returns the file that stands for the
    Keychain.
    """
    script = (Path(__file__).parent / "rig/security.py").read_text()
    clikae.stand_in("security", script=f"#!{sys.executable} -IS\n{script}")
    monkeypatch.setattr(macos, "SECURITY", str(clikae.bin / "security"))
    monkeypatch.setattr(platforms, "is_macos", lambda: True)
    return write(clikae.root / "keychain.json", {})


def pytest_addoption(parser):
    parser.addoption(
        "--without-proc", action="store_true", help="run every chosen test with no /proc for clikae"
    )


def pytest_generate_tests(metafunc):
    test = metafunc.definition
    if not ON_LINUX:
        return
    if metafunc.config.getoption("--without-proc") or test.get_closest_marker("without_proc"):
        metafunc.parametrize("proc", ["without-proc"], indirect=True)
    elif test.get_closest_marker("with_and_without_proc"):
        # The other tests on real engines all have /proc, so the usual run needs only the Mac's way.
        marks = [pytest.mark.long] if "real" in metafunc.fixturenames else []
        ways = [pytest.param("with-proc", marks=marks), "without-proc"]
        metafunc.parametrize("proc", ways, indirect=True)


_FIXTURES_FOR_LINUX = {"other_disk", "small_disk", "machines"}
_MARKERS_FOR_LINUX = (
    "linux",
    "desktop",
    "engines",
    "tools",
)  # real programs can be sealed only there


def _needs_linux(item):
    return any(
        map(item.get_closest_marker, _MARKERS_FOR_LINUX)
    ) or _FIXTURES_FOR_LINUX.intersection(item.fixturenames)


def pytest_collection_modifyitems(items):
    for item in items:
        if "keyring" in item.fixturenames or "machines" in item.fixturenames:
            item.add_marker("desktop")
        if "terminal" in item.fixturenames:
            item.add_marker("terminal")
        if "each_shell" in item.fixturenames:
            item.add_marker("terminal")
        if "real" in item.fixturenames:
            item.add_marker("engines")
        if not ON_LINUX and _needs_linux(item):
            item.add_marker(pytest.mark.skip(reason="needs Linux"))


def pytest_collection_finish():
    # Otherwise each garbage collection looks through every module, and in a fork copies them all.
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    is_for_another_platform = not ON_LINUX and _needs_linux(item)
    if report.skipped and OUTSIDE.get("CI") and not is_for_another_platform:
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure: {report.longrepr[2]}"
    return report


def pytest_terminal_summary(terminalreporter):
    counts = Counter()
    for report in terminalreporter.getreports("passed"):
        for name, number in report.user_properties:
            counts[name.removeprefix("tally ")] += number
    if counts:
        terminalreporter.line(
            "Faults survived: "
            + ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items()))
        )
