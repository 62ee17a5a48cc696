"""Ask an agent one question, letting it run git's reading commands and nothing else that needs
permission.

python examples/second_opinion.py claude work "What is risky in the last commit?"
"""

import re
import sys

import clikae


def decide(request: clikae.Request) -> bool:
    command = request.input.get("command", "") if request.kind == "permission" else ""
    return re.fullmatch(r"git (log|show|diff|status)( [\w./~^]+)*", command) is not None


*engine_and_tank, question = sys.argv[1:]
with clikae.Agent.start(*engine_and_tank, on_request=decide) as agent:
    answer = agent.ask(question, timeout=600)
print(answer.reply)
sys.exit(answer.outcome != "completed")
