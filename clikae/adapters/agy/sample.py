"""A made-up agy tank, for the demo."""

from __future__ import annotations

from pathlib import Path

from clikae.model.sample import Sample
from clikae.system import files


def write(home: Path, sample: Sample) -> None:
    line = f"I0101 09:00:00.000000 1 server_oauth.go:1] applyAuthResult: email={sample.email}\n"
    files.write_text(home / "antigravity-cli/log/cli-20260101_090000.log", line, durable=False)
