"""A real OpenSSH server on loopback. Each host's name leads to a home of its own."""

import os
import shlex
import shutil
import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import psutil

PRIVATE = Path(__file__).parents[2] / ".engines/sshd/bin"  # for a machine that has no sshd


def program(name):
    private = [str(PRIVATE)] if name.startswith("ssh") else []
    return shutil.which(name, path=os.pathsep.join((*private, "/usr/sbin", "/usr/bin", "/bin")))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Sshd:
    """It puts an `ssh` that knows its hosts, and nothing else, into the folder `programs`."""

    def __init__(self, folder, programs):
        self.folder = folder
        self.port = free_port()
        folder.mkdir(parents=True)
        for key in ("host", "user"):
            keygen = [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
            subprocess.run(keygen, check=True)
        self._write(
            "sshd_config",
            f"ListenAddress 127.0.0.1:{self.port}",
            f"HostKey {folder}/host",
            f"AuthorizedKeysFile {folder}/user.pub",
            "StrictModes no",
            "PidFile none",
            "PermitUserRC no",
            "MaxStartups 100",
            "AcceptEnv WHICH_HOST",
            f'ForceCommand /bin/sh {folder}/"$WHICH_HOST".sh',
        )
        self._write(
            "ssh_config",
            "HostName 127.0.0.1",
            "User dev",
            f"IdentityFile {folder}/user",
            "IdentitiesOnly yes",
            f"UserKnownHostsFile {folder}/known",
            "StrictHostKeyChecking accept-new",
            "LogLevel ERROR",
        )
        self._write("passwd", f"dev:x:1000:1000::{folder}:/bin/sh")
        self._write("group", "dev:x:1000:")
        client = programs / "ssh"
        client.write_text(f'#!/bin/sh\nexec {program("ssh")} -F {folder}/ssh_config "$@"\n')
        client.chmod(0o755)
        self._start()

    def _write(self, name, *lines):
        with (self.folder / name).open("a") as file:
            file.writelines(f"{line}\n" for line in lines)

    def _start(self):
        # As an ordinary, made-up user, in namespaces of its own, sshd needs no privileges.
        unshare = program("unshare")
        # It gives a new terminal to the group "tty" if there is one, which only root could do.
        mount = program("mount")
        inner = (
            f"{mount} --bind {self.folder}/passwd /etc/passwd && "
            f"{mount} --bind {self.folder}/group /etc/group && "
            f"{mount} -t devpts -o newinstance,ptmxmode=666 none /dev/pts && "
            f"exec {unshare} --map-user=1000 --map-group=1000 "
            f"{program('sshd')} -De -f {self.folder}/sshd_config"
        )
        self._daemon = subprocess.Popen(
            [unshare, "--mount", "/bin/sh", "-c", inner], stderr=subprocess.PIPE, text=True
        )
        line = self._daemon.stderr.readline()
        assert "listening" in line, line
        threading.Thread(target=self._daemon.stderr.read, daemon=True).start()

    def add_host(self, name, environment, *, port=None, first=""):
        """`first` is shell code that runs before the command."""
        settings = (f"Host {name}", f"Port {port or self.port}", f"SetEnv WHICH_HOST={name}")
        self._write("ssh_config", *settings)
        variables = shlex.join(f"{key}={value}" for key, value in environment.items())
        command = f'exec {program("env")} -i {variables} /bin/sh -c "$SSH_ORIGINAL_COMMAND"'
        (self.folder / f"{name}.sh").write_text(f"{first}\n{command}\n")

    def close(self):
        """Its sessions end too, and with them each shared connection."""
        sessions = psutil.Process(self._daemon.pid).children(recursive=True)
        self._daemon.terminate()
        for session in sessions:
            with suppress(psutil.Error):
                session.kill()
        self._daemon.wait()


class BreakingLine:
    """A port that leads to another, and drops each connection after so many bytes one way."""

    def __init__(self, to_port, after_bytes):
        self.after_bytes = after_bytes
        self.connections = 0
        self._to_port = to_port
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._server.accept()
                far = socket.create_connection(("127.0.0.1", self._to_port))
                self.connections += 1
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target):
        passed = 0
        with suppress(OSError), source:
            while passed < self.after_bytes and (data := source.recv(2**14)):
                passed += len(data)
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()
