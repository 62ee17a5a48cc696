"""Rebuilding a project's files for a step of a long session."""

import json
import os
import shutil
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from measure import CLIKAE, medians, report, to_exit

STEPS = 1000
FILES = 2000
EDITED = 100
LINES = 400
# A replay's own copy, with and without the rebuilding. It reads the session either way.
COPY = """
import sys, tempfile, time
from pathlib import Path
from clikae.api.common import open_fleet
from clikae.lab import scratch
from clikae.lab.starting_files import StartingFiles
from clikae.sessions.index import Index
from clikae.sessions.spooled_transcript import read_full_transcript
session_id, files, step = sys.argv[1:]
fleet = open_fleet()
session = Index(fleet).by_id(session_id)
transcript = read_full_transcript(session)
with tempfile.TemporaryDirectory() as folder:
    started = time.perf_counter()
    project = StartingFiles(fleet.store, transcript).at(int(step), files)
    scratch.copy(project, Path(folder, "copy"))
    seconds = time.perf_counter() - started
    print(seconds, sum(path.read_text().count("edited") for path in Path(folder).rglob("*.py")))
"""


def lab(key):
    git = Path.home() / "bin/git"
    if not git.exists():
        git.symlink_to(shutil.which("git", path=os.defpath))
    project = Path.home() / "long-session"
    session_id = record(project)
    to_exit(CLIKAE, "sessions")

    def copy(files, step, edits):
        printed = subprocess.check_output(
            [sys.executable, "-c", COPY, session_id, files, str(step)]
        )
        seconds, found = printed.split()
        assert int(found) == edits, "a fast wrong answer is worth nothing"
        return float(seconds)

    times = medians(
        5,
        today=lambda: copy("today", 1, STEPS - 1),
        first=lambda: copy("then", 1, 0),
        middle=lambda: copy("then", STEPS // 2, STEPS // 2 - 1),
    )
    for name, step in (("first", 1), ("middle", STEPS // 2)):
        report(
            f"What rebuilding step {step} of {STEPS:,} adds to a copy",
            times[name] - times["today"],
            2,
            "s",
            f"{times[name] * 1000:.0f} ms - {times['today'] * 1000:.0f} ms",
        )


def record(project):
    """A repository, and a claude session whose every step but the first edits one of its files."""
    project.mkdir()
    for number in range(FILES):
        text = "".join(f"value_{line} = {number}  # as it was at first\n" for line in range(LINES))
        (project / f"module_{number}.py").write_text(text)
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "First"]):
        to_exit("git", *identity, *words, cwd=project)
    session_id = str(uuid.uuid4())
    folder = Path.home() / ".clikae/profiles/claude/personal/projects/long-session"
    folder.mkdir(parents=True)
    with (folder / f"{session_id}.jsonl").open("w") as transcript:

        def add(role, content, **more):
            now = datetime.fromtimestamp(time.time(), UTC).isoformat()
            facts = {"uuid": str(uuid.uuid4()), "timestamp": now, "cwd": str(project)}
            line = {"type": role, "message": {"role": role, "content": content}, **facts, **more}
            print(json.dumps(line, separators=(",", ":")), file=transcript)

        time.sleep(0.1)
        add("user", "Edit them all.")
        for number in range(STEPS - 1):
            path = project / f"module_{number % EDITED}.py"
            old, new = (f"value_{number // EDITED} ={word}" for word in ("", " edited +"))
            call = {"file_path": str(path), "old_string": old, "new_string": new}
            add(
                "assistant",
                [{"type": "tool_use", "id": str(number), "name": "Edit", "input": call}],
            )
            path.write_text(path.read_text().replace(old, new, 1))
            result = {"filePath": str(path), "oldString": old, "newString": new}
            answer = [{"tool_use_id": str(number), "type": "tool_result", "content": "ok"}]
            add("user", answer, toolUseResult={**result, "structuredPatch": []})
    return session_id
