import sys

import pytest

from tests.harness import write

# Plays claude in a headless run: the prompt says what it does.
ENGINE = f"""#!{sys.executable} -IS
import json, os, pathlib, sys
prompt, tank = sys.stdin.read(), pathlib.Path(os.environ["CLAUDE_CONFIG_DIR"])
with open(tank / "runs", "a") as runs:
    runs.write(json.dumps({{"prompt": prompt, "files": sorted(os.listdir()), "path": os.environ["PATH"]}}) + "\\n")
if "crash" in prompt:
    sys.exit("it broke")
print(json.dumps({{"type": "result", "result": prompt}}))
"""  # noqa: E501


def call(transcript, command, output):
    call_id = f"toolu_{transcript.at}"
    transcript.reply(
        [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}]
    )
    return transcript.prompt([{"type": "tool_result", "tool_use_id": call_id, "content": output}])


@pytest.fixture
def source(clikae):
    """Prompt, reply, prompt, call, reply."""
    clikae.stand_in("claude", script=ENGINE)
    return call(
        clikae.session(clikae.claude("a"), "First.", "One.").prompt("Second."),
        "make test",
        "1 failed",
    ).reply("Two.")


ARMS = '[[arm]]\nname = "plain"\n[[arm]]\nname = "<b>good</b>"\nprompt.3 = "Be good."\n'


@pytest.fixture
def plan(clikae, source):
    def written(top="repeats = 4", arms=ARMS, check="grep good"):
        return write(
            clikae.root / "plan.toml",
            f'session = "{source.id}"\nat = 3\ncheck = "{check}"\n{top}\n{arms}',
        )

    return written
