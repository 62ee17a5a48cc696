"""A real terminal: one bash in a tmux server with a socket of its own."""

import os
import subprocess
import tempfile
import time


def eventually(check, what="", timeout=30):
    started = time.monotonic()
    while not (result := check()):
        waited = time.monotonic() - started
        assert waited < timeout, what() if callable(what) else what
        # Most checks start a program, which takes time from whatever is being waited for.
        time.sleep(min(0.05 + waited / 5, 0.3))
    return result


class Terminal:
    def __init__(self, size=(120, 40)):
        # A socket's path is short.
        self._folder = tempfile.TemporaryDirectory(prefix="tmux-", dir="/var/tmp")
        shell = [
            "env",
            "-u",
            "TMUX",
            "-u",
            "TMUX_PANE",
            "PS1=ready$ ",
            "bash",
            "--norc",
            "--noprofile",
        ]
        self.tmux(
            "new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), "-c", os.getcwd(), *shell
        )
        self.wait_for("ready$")

    def tmux(self, *args, **options):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self._folder.name}/socket", *args]
        return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout

    def close(self):
        self.tmux("kill-server")
        self._folder.cleanup()

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p", "-J")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def run(self, command):
        self.type(command)
        self.press("Enter")

    def submit(self, prompt):
        """Type into an engine, which would take an Enter that follows at once as part of a
        paste.
        """
        self.type(prompt)
        self.wait_for(prompt[:30])
        time.sleep(0.6)
        self.press("Enter")

    def paste(self, text):
        self.tmux("load-buffer", "-", input=text)
        self.tmux("paste-buffer", "-p", "-d")

    def wait_for(self, *texts, timeout=30):
        def shown():
            screen = self.screen
            return screen if all(text in screen for text in texts) else None

        return eventually(shown, lambda: f"never saw {texts} on:\n{self.screen}", timeout)

    def wait_for_shell(self):
        eventually(lambda: self.screen.rstrip().endswith("ready$"), lambda: self.screen)

    def modes(self):
        """Whether the alternate screen is on, the mouse is reported, and the cursor shows."""
        return self.tmux(
            "display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}"
        ).strip()
