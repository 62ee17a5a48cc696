"""The rows of the Jobs screen, and the facts about one job."""

from __future__ import annotations

from collections.abc import Sequence

from textual.content import Content

from clikae.board.themes import BAD, CAUTION, GOOD, KEY, MUTED
from clikae.board.widgets.cells import cell, line, number, plain, share, widest, wrapped
from clikae.board.widgets.cursor import Label
from clikae.model import formatting
from clikae.model.queued_job import Job
from clikae.ops import job_report
from clikae.text.message import Message

_MARKS = {
    "queued": ("○", MUTED),
    "running": ("◈", KEY),
    "done": ("✓", GOOD),
    "failed": ("✗", BAD),
    "cancelled": ("–", MUTED),
}
_NEEDS_THE_USER = ("◆", CAUTION)
_FACT_LABEL_WIDTH = 11
_NOT_IN_THE_PANE = ("Resume", "Took")


def state_in_words(job: Job) -> str:
    if job.waiting_for == "approval":
        return Message("job_needs_your_yes")
    if job.state == "done" and job.progress.denied_tools:
        return Message("was_denied", tools=", ".join(job.progress.denied_tools))
    if job.state == "done" and job.changes is not None:
        return formatting.file_changes(job.changes)
    return job.reason or job_report.STATE_WORDS[job.state]


class JobRows:
    """The jobs in groups: those that need the user, then running, queued and ended ones."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = jobs
        self._id_width = widest((str(job.id) for job in jobs), 6)
        self._name_width = widest((job.name for job in jobs), 48)
        self._tank_width = widest((job.tank for job in jobs), 20)

    def rows(self) -> list[object]:
        queued = [job for job in self._jobs if job.state == "queued"]
        ended = [job for job in self._jobs if job.has_ended]
        groups = {
            Message("jobs_for_you"): [job for job in queued if job.needs_the_user],
            Message("jobs_running"): [job for job in self._jobs if job.state == "running"],
            Message("jobs_in_the_queue"): [job for job in queued if not job.needs_the_user],
            Message("jobs_ended"): sorted(ended, key=lambda job: -(job.ended_at or 0)),
        }
        return [row for title, jobs in groups.items() if jobs for row in (Label(title), *jobs)]

    def draw(self, job: Job, width: int) -> Content:
        mark, style = _NEEDS_THE_USER if job.needs_the_user else _MARKS[job.state]
        widths = share(
            width - self._id_width - 4,
            name=(20, self._name_width),
            state=(16, 44),
            tank=(self._tank_width, self._tank_width),
            took=(6, 6),
            cost=(6, 6),
        )
        took = formatting.duration(job.seconds_taken) if job.started_at else ""
        start = line(
            plain(f"{mark} ", style) + number(str(job.id), self._id_width, MUTED),
            cell(job.name, widths["name"]),
        )
        if job.state == "queued":  # what it waits for needs all the room
            return line(start, cell(state_in_words(job), width - start.cell_length - 2, style))
        return line(
            start,
            cell(job.tank or "", widths["tank"], MUTED),
            cell(state_in_words(job), widths["state"], MUTED if job.state == "done" else style),
            number(took, widths["took"], MUTED),
            number(job_report.cost_of(job), widths["cost"], MUTED),
        )


def facts(job: Job, width: int) -> list[Content]:
    lines = []
    for label, value in job_report.facts_of(job):
        if label not in _NOT_IN_THE_PANE:
            parts = wrapped(plain(value), width - _FACT_LABEL_WIDTH - 2, 2)
            for position, part in enumerate(parts):
                lines.append(line(cell("" if position else label, _FACT_LABEL_WIDTH, MUTED), part))
    return lines
