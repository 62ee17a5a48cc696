"""The real engines, each pointed at a loopback mock of its vendor."""

import json
import tempfile
from pathlib import Path

import pytest

from clikae.adapters.registry import ENGINES
from clikae.model.tank import Tank
from tests.conftest import OUTSIDE
from tests.harness import write
from tests.rig import chat, openai, sign_in
from tests.rig.anthropic import Anthropic
from tests.rig.server import Mock
from tests.rig.xai import XAI


def _why_not():
    why = OUTSIDE.get("CLIKAE_TEST_UNSEALED")
    if why:
        return f"this machine cannot seal the engines: {why}"
    if not OUTSIDE.get("CLIKAE_TEST_ENGINES"):
        return "the real engines run only sealed: use scripts/test"
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    return "a network other than loopback is reachable" if routes else None


class Real:
    """Tanks of the real engines, and one way to do each thing with any of them."""

    def __init__(self, harness, mocks):
        self.harness = harness
        self.mocks = mocks

    def tank(self, engine, name, account=None):
        if engine == "claude":
            return self.harness.claude(name, account)
        if engine == "grok":
            return self.harness.grok(name)
        if engine == "opencode":
            return self._opencode(name)
        if engine == "kimi":
            tank = self.harness.kimi(name, self.mocks["kimi"].url)
            ENGINES["kimi"].drivers.trust_folder(
                Tank(engine, name, tank), str(self.harness.project)
            )
            return tank
        tank = self.harness.codex(name, account)
        trusted = (self.harness.project, self.harness.home / "elsewhere")
        trust = "".join(
            f'[projects.{json.dumps(str(path))}]\ntrust_level = "trusted"\n' for path in trusted
        )
        write(
            tank / "config.toml", openai.CONFIG.format(port=self.mocks["codex"].server_port) + trust
        )
        return tank

    def _opencode(self, name):
        folder = self.harness.home / ".config/opencode"
        write(folder / "opencode.json", chat.opencode_settings(self.mocks["opencode"].url))
        # With these two, opencode does not try to download its library for plugins.
        (folder / "node_modules").mkdir(exist_ok=True)
        locked = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        write(folder / "package-lock.json", locked)
        return self.harness.opencode(name)

    def headless(self, engine, prompt):
        if engine == "opencode":
            return ["run", prompt]
        return ["exec", "--skip-git-repo-check", prompt] if engine == "codex" else ["-p", prompt]

    def ask(self, engine, name, prompt, *flags):
        if engine == "opencode":  # it would put an argument in quotes
            return self.harness.spawn(engine, name, "--", "run", *flags, stdin=prompt, check=False)
        return self.harness.spawn(
            engine, name, "--", *self.headless(engine, prompt), *flags, check=False
        )

    def go_on(self, engine, name, session, prompt, *flags):
        """Like `ask`, in a session that is there already."""
        if engine == "codex":
            words = ["exec", "--skip-git-repo-check", "resume", session, prompt]
            return self.harness.spawn(engine, name, "--", *words, check=False)
        if engine == "kimi":
            flags = (*flags, "--model", "kimi-code/kimi-for-coding")
        resume = "--session" if engine == "opencode" else "--resume"
        return self.ask(engine, name, prompt, resume, session, *flags)

    def run_dry(self, engine, name):
        token, failure = {
            "claude": (f"fake-ok.{name}", "limit5h"),
            "codex": (name, {"mode": "limit"}),
            "grok": (f"fake.{name}", "pool-dry"),
            "opencode": (f"fake.{name}", "go5h"),
            "kimi": (f"fake.{name}", "kimi5h"),
        }[engine]
        self.mocks[engine].rules[token] = failure

    def received(self, engine, name, *words):
        """Whether one request to the model, on that tank's login, held all these words."""
        return any(
            all(word in body for word in words) for body in self.mocks[engine].model_calls(name)
        )


@pytest.fixture
def real(clikae, monkeypatch, short_folder):
    why = _why_not()
    if why:
        pytest.skip(why)
    with (
        Mock(Anthropic) as claude,
        Mock(openai.OpenAI) as codex,
        Mock(XAI) as grok,
        Mock(chat.Chat) as opencode,
        Mock(chat.Chat) as kimi,
    ):
        scratch = str(clikae.root / "tmp")
        for name, value in {
            "PATH": f"{clikae.bin}:{OUTSIDE['CLIKAE_TEST_ENGINES']}",
            "ANTHROPIC_BASE_URL": claude.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "1",
            "CLAUDE_CODE_TMPDIR": scratch,
            "XDG_RUNTIME_DIR": scratch,
            "GROK_CLI_CHAT_PROXY_BASE_URL": f"{grok.url}/v1",
            "GROK_XAI_API_BASE_URL": f"{grok.url}/v1",
            "GROK_DISABLE_AUTOUPDATER": "1",
            "GROK_TELEMETRY_ENABLED": "false",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "KIMI_CODE_OAUTH_HOST": kimi.url,
            "KIMI_CODE_BASE_URL": f"{kimi.url}/coding/v1",
            "KIMI_CODE_NO_AUTO_UPDATE": "1",
            "KIMI_DISABLE_TELEMETRY": "1",
            # kimi and opencode take seconds to start, and each of these saves about a tenth.
            "NODE_COMPILE_CACHE": str(short_folder / "node-cache"),
            "BUN_JSC_useFTLJIT": "0",
        }.items():
            monkeypatch.setenv(name, value)
        mocks = {"claude": claude, "codex": codex, "grok": grok, "opencode": opencode, "kimi": kimi}
        yield Real(clikae, mocks)


@pytest.fixture
def short_store(clikae, monkeypatch):
    """For engines that put a socket in their home."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        clikae.store = Path(folder)
        monkeypatch.setenv("CLIKAE_HOME", folder)
        yield


@pytest.fixture
def project(clikae, monkeypatch, request):
    """Outside the temporary folders, which grok's sandbox leaves open.

    codex's would hide /dev/shm altogether.
    """
    is_codex = "engine" in request.fixturenames and request.getfixturevalue("engine") == "codex"
    with tempfile.TemporaryDirectory(dir=clikae.home if is_codex else "/dev/shm") as folder:
        monkeypatch.chdir(folder)
        yield Path(folder)


@pytest.fixture
def sign_in_service(clikae, real, monkeypatch):
    with sign_in.start(clikae, monkeypatch) as mock:
        yield mock
