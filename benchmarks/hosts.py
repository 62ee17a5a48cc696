"""Asking ten other machines, through a real sshd on loopback."""

import json
import os
import sys
import tempfile
from pathlib import Path

from measure import CLIKAE, against, medians, output_of, to_exit

sys.path.append(str(Path(__file__).parents[1]))
from tests.rig.sshd import Sshd

HOSTS = 10
SLOWEST_SECONDS = 1


def hosts(key):
    """Each host's answer was recorded from a real one, since ten would share these processors."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        sshd = Sshd(Path(folder, "ssh"), Path.home() / "bin")
        settings = Path.home() / ".clikae/config.toml"
        before = settings.read_text() if settings.exists() else ""
        try:
            _measure(sshd, Path(folder), settings)
        finally:
            sshd.close()
            settings.write_text(before)


def _measure(sshd, folder, settings):
    far = folder / "home"
    (far / ".clikae/profiles/claude/work").mkdir(parents=True)
    answer = folder / "answer"
    recording = f"HOME={far} {CLIKAE} hosts serve | /bin/tee {answer}; exit"
    sshd.add_host("real", os.environ, first=recording)
    names = [f"host{number}" for number in range(1, HOSTS + 1)]
    for number, name in enumerate(names, 1):
        delay = SLOWEST_SECONDS * number / HOSTS
        as_its_own = f"""/bin/sed 's/"machine":"/&{name}/' {answer}"""
        sshd.add_host(name, {}, first=f"/bin/sleep {delay}; exec {as_its_own}")

    def ask(*listed):
        settings.write_text(f"[remote]\nhosts = {json.dumps(listed)}\n")
        return to_exit(CLIKAE, "fuel", "--hosts", "--json")

    ask("real")
    ask(*names)
    assert {row["host"] for row in output_of("fuel", "--hosts")} == {None, *names}
    times = medians(11, slowest=lambda: ask(names[-1]), all=lambda: ask(*names))
    work = f"`fuel --hosts` with {HOSTS} hosts"
    against("of the slowest alone", times["slowest"], work, times["all"], 1.5)
