"""A real Secret Service on a bus of its own, used through `secret-tool`."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from tests.rig.terminal import eventually

# With no folder of services, the bus starts nothing by itself, such as a password dialog.
_BUS = """<busconfig><type>session</type><listen>unix:path={socket}</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""  # noqa: E501


class SecretService:
    def __init__(self):
        # A socket's path is short.
        self._folder = Path(tempfile.mkdtemp(prefix="bus-", dir="/var/tmp"))
        self.address = f"unix:path={self._folder}/bus"
        own = {"HOME": str(self._folder), "XDG_RUNTIME_DIR": str(self._folder)}
        self._env = {"PATH": os.environ["PATH"], "DBUS_SESSION_BUS_ADDRESS": self.address, **own}
        (self._folder / "bus.conf").write_text(_BUS.format(socket=self._folder / "bus"))
        self._bus = self._start("dbus-daemon", "--nofork", f"--config-file={self._folder}/bus.conf")
        eventually((self._folder / "bus").exists)
        self._daemon = self._start(
            "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"
        )
        self._daemon.stdin.write(b"made-up password")
        self._daemon.stdin.close()
        eventually(lambda: "login" in self._call("ReadAlias", "string:default"))

    def _start(self, *command):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, env=self._env, stdin=subprocess.PIPE, **quiet)

    def _run(self, *command, stdin=""):
        done = subprocess.run(command, env=self._env, input=stdin, capture_output=True, text=True)
        return done.stdout + done.stderr

    def _call(self, method, *arguments):
        target = ["--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"]
        return self._run(
            "dbus-send",
            "--print-reply",
            *target,
            f"org.freedesktop.Secret.Service.{method}",
            *arguments,
        )

    def store(self, secret, label, **attributes):
        pairs = [word for pair in attributes.items() for word in pair]
        assert not self._run("secret-tool", "store", f"--label={label}", *pairs, stdin=secret)

    def items(self, service):
        """Each item's secret, label and attributes."""
        listing = self._run("sh", "-c", 'secret-tool search --all service "$0" 2>&1', service)
        fields = re.findall(r"(?m)^(?:attribute\.)?(\S+) = (.*)$", listing)
        columns = {name: [value for other, value in fields if other == name] for name, _ in fields}
        wanted = {
            name: values
            for name, values in columns.items()
            if name not in ("created", "modified", "schema")
        }
        return [dict(zip(wanted, row, strict=True)) for row in zip(*wanted.values(), strict=True)]

    def lock(self):
        self._call("Lock", "array:objpath:/org/freedesktop/secrets/collection/login")

    def freeze(self):
        self._daemon.send_signal(signal.SIGSTOP)

    def close(self):
        for process in (self._daemon, self._bus):
            process.kill()
            process.wait()
        self._bus.stdin.close()
        shutil.rmtree(self._folder)
