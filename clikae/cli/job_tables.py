"""Printing jobs: as a table, as JSON, and one by one."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

import msgspec

from clikae.cli import output
from clikae.model import formatting
from clikae.model.plain_text import one_line, printable, printable_json
from clikae.model.queued_job import Job, JobEvent
from clikae.ops import jobs as jobs_op
from clikae.text.message import Message

_HEADING = ("ID", "NAME", "STATE", "TANK", "TOOK", "")
_MAX_NAME_WIDTH = 32
_MAX_FILES_SHOWN = 12


def print_json(jobs: Sequence[Job]) -> None:
    """With thousands of jobs, the standard library would take most of the command's time."""
    rows = [jobs_op.as_json(job) for job in jobs]
    encoded = msgspec.json.encode(rows, enc_hook=lambda text: "".join(text))
    output.json_text(printable_json(msgspec.json.format(encoded).decode()))


def print_table(jobs: Sequence[Job]) -> None:
    heading = [(title, output.DIM) for title in _HEADING]
    room = output.room()
    for cells in output.aligned([heading, *map(_row, jobs)]):
        *start, (last, colour) = cells
        left = room - sum(output.width_of(text) for text, _ in start) - 1
        output.write(*start, (output.cut_to(last, max(20, left)), colour))


def _row(job: Job) -> list[output.Cell]:
    denied = ", ".join(job.progress.denied_tools)
    adds_nothing = job.state == "done" or job.reason == job.state
    remarks = [
        formatting.file_changes(job.changes),
        None if adds_nothing else job.reason,
        denied and Message("was_denied", tools=denied),
        job.worktree.branch if job.worktree else None,
    ]
    return [
        str(job.id),
        output.cut_to(job.name, _MAX_NAME_WIDTH),
        (job.state, output.STATE_COLOURS.get(job.state, "")),
        job.tank or job.request.tank or "-",
        formatting.duration(job.seconds_taken) if job.started_at else "-",
        (" · ".join(filter(None, remarks)), output.YELLOW if job.needs_the_user else output.DIM),
    ]


def print_details(job: Job, prompt: str | None) -> None:
    """With its prompt, it is the long form."""
    from clikae.ops import job_report

    output.write(
        (f"{job.id} {job.name}  ", output.BOLD),
        (job.state, output.STATE_COLOURS.get(job.state, "")),
    )
    facts = job_report.facts_of(job)
    if prompt is not None and job.worktree:
        facts.append(("Worktree", formatting.place(job.worktree.path)))
    if prompt is not None and job.progress.log:
        facts.append(("Raw log", formatting.place(job.progress.log)))
    output.table((), [[(label, output.DIM), value] for label, value in facts], indent="  ")
    changes = job.changes or []
    shown = changes if prompt is not None else changes[:_MAX_FILES_SHOWN]
    files = [job_report.in_a_line(one) for one in shown]
    print_block("Files", "\n".join(files + ["…"] * (len(shown) < len(changes))))
    print_block("Prompt", prompt)
    print_block("Reply", job.progress.reply)
    if job.progress.check_passed is False:
        print_block("The check's output", job.progress.check_output)


def print_block(title: str, text: str | None) -> None:
    if text:
        output.write((f"  {title}", output.DIM))
        output.write(textwrap.indent(printable(text).strip("\n"), "    "))


def print_event(when: str, event: JobEvent) -> None:
    kind = (f"{event.kind:<12}", output.STATE_COLOURS.get(event.kind, ""))
    output.write((f"{when}  ", output.DIM), f"{event.job:>3}  ", kind, one_line(event.text))
    output.flush()
