"""What came of each job: as facts for a terminal, and as an HTML page."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape

from clikae.jobs import worktree
from clikae.model import formatting, times
from clikae.model.job import FileChange
from clikae.model.plain_text import one_line, printable, shorten
from clikae.model.queued_job import Job, JobState
from clikae.model.secrets import masked
from clikae.ops import jobs as jobs_op
from clikae.store import output_paths
from clikae.store.fleet import Fleet
from clikae.system import html_page, log
from clikae.system.html_page import text
from clikae.text.errors import ClikaeError
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined

_MAX_PATCH_LENGTH = 200_000
_MAX_PROMPT_LENGTH = 20_000
_MAX_FILES_SHOWN = 30
_DIFF_CLASSES = {"+": "added", "-": "removed", "@": "muted"}


def jobs_for(fleet: Fleet, words: Sequence[str] | None, since: str | None) -> list[Job]:
    """The named jobs, or all. With `since`, only those that have not ended before then."""
    start = times.start_of(since) if since else 0
    jobs = jobs_op.named_or_all(fleet, words)
    return [job for job in jobs if job.ended_at is None or job.ended_at >= start]


STATE_WORDS: dict[JobState, str] = {
    "queued": Phrase("queued"),
    "running": Phrase("running"),
    "done": Phrase("done"),
    "failed": Phrase("failed"),
    "cancelled": Phrase("cancelled"),
}


def summary(jobs: Sequence[Job]) -> str:
    """How many are in each state, and what they cost."""
    counts = Counter(job.state for job in jobs)
    parts: list[str] = [
        joined(" ", (str(counts[state]), STATE_WORDS[state]))
        for state in STATE_WORDS
        if counts[state]
    ]
    costs = [job.spending.cost for job in jobs if job.spending and job.spending.cost is not None]
    if costs:
        parts.append(Message("estimated_cost", cost=formatting.dollars(sum(costs))))
    return joined(" · ", parts)


def in_a_line(change: FileChange) -> str:
    path = one_line(change.path)
    return path if change.added is None else f"{path}  +{change.added} −{change.removed}"


def cost_of(job: Job) -> str:
    cost = job.spending.cost if job.spending else None
    return "" if cost is None else formatting.dollars(cost)


def facts_of(job: Job) -> list[tuple[str, str]]:
    """Each thing that is known of a job, with its label."""
    progress = job.progress
    tokens = job.spending and formatting.tokens(sum(job.spending.tokens.values()))
    check = job.request.check
    if progress.check_passed:
        check = Message("that_passed", command=check)
    elif progress.check_passed is False:
        check = Message("that_failed", command=check)
    facts = {
        Phrase("Outcome") if job.has_ended else Phrase("Waits"): job.reason,
        Phrase("Asked by"): job.request.asked_by,
        Phrase("Directory"): formatting.place(job.request.cwd),
        Phrase("Branch"): job.worktree and job.worktree.branch,
        Phrase("Changes"): formatting.file_changes(job.changes),
        Phrase("Check"): check,
        Phrase("Denied"): ", ".join(progress.denied_tools),
        Phrase("Tanks"): " → ".join(job.tanks),
        Phrase("Runs"): progress.attempts > 1 and str(progress.attempts),
        "Took": job.started_at and formatting.duration(job.seconds_taken),
        Phrase("Cost"): tokens and " · ".join(filter(None, [cost_of(job), f"{tokens} tokens"])),
        "Resume": job.has_ended and job.session and f"clikae resume {job.session[1]}",
    }
    return [(label, value) for label, value in facts.items() if value and isinstance(value, str)]


def patch_of(job: Job) -> str | None:
    """The diff of a job's worktree. None if it has none, or its branch has gone."""
    with log.ignoring(ClikaeError, OSError):
        if job.worktree and job.worktree.git_folder:
            patch = worktree.patch(job.worktree, is_committed=job.has_ended)
            return printable(shorten(patch, _MAX_PATCH_LENGTH))
    return None


def write_page(fleet: Fleet, jobs: Sequence[Job], path: str | os.PathLike[str]) -> None:
    with output_paths.writing(output_paths.for_output(fleet, path)) as file:
        for part in _page(fleet, jobs):
            file.write(part.encode(errors="replace"))


def _page(fleet: Fleet, jobs: Sequence[Job]) -> Iterator[str]:
    """Secrets are masked, since a page gets passed around."""
    made_at = time.strftime("%Y-%m-%d %H:%M")
    yield html_page.opening("Jobs", f"{summary(jobs)} · {made_at}")
    heading = "".join(f"<th>{word}</th>" for word in ("Job", "State", "Changes", "Tanks", "Cost"))
    yield f'<div class="scrolls"><table class="jobs"><tr>{heading}</tr>\n'
    for job in jobs:
        cells = (
            f'<a href="#job-{job.id}">{job.id} {text(masked(job.name))}</a>',
            f'<span class="{job.state}">{job.state}</span>',
            *map(text, (formatting.file_changes(job.changes), " → ".join(job.tanks), cost_of(job))),
        )
        yield "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>\n"
    yield "</table></div>\n"
    for job in jobs:
        yield from _section(job, jobs_op.prompt_of(fleet, job))
    yield html_page.CLOSING


def _section(job: Job, prompt: str) -> Iterator[str]:
    state = f'<span class="{job.state}">{job.state}</span>'
    yield f'<article id="job-{job.id}"><h3>{job.id} {text(masked(job.name))} {state}</h3><dl>\n'
    for label, value in facts_of(job):
        yield f"<dt>{label}</dt><dd>{text(masked(value))}</dd>\n"
    yield "</dl>\n"
    if job.progress.reply:
        yield f'<div class="reply">{html_page.markdown(masked(job.progress.reply))}</div>\n'
    yield _folded("Prompt", _escaped(shorten(prompt, _MAX_PROMPT_LENGTH)))
    if job.progress.check_output:
        is_open = job.progress.check_passed is False
        yield _folded("The check's output", _escaped(job.progress.check_output), is_open=is_open)
    if job.changes:
        listed = [in_a_line(one) for one in job.changes[:_MAX_FILES_SHOWN]]
        listed += ["…"] * (len(job.changes) > _MAX_FILES_SHOWN)
        yield _folded("Changed files", _escaped("\n".join(listed)), is_open=True)
    if patch := patch_of(job):
        lines = (_diff_line(line) for line in _escaped(patch).splitlines())
        yield _folded("Diff", "\n".join(lines))
    yield "</article>\n"


def _escaped(words: str) -> str:
    return escape(masked(printable(words)))


def _diff_line(line: str) -> str:
    is_heading = line.startswith(("+++", "---", "diff ", "index "))
    style = "muted" if is_heading else _DIFF_CLASSES.get(line[:1])
    return f'<span class="{style}">{line}</span>' if style else line


def _folded(title: str, html: str, *, is_open: bool = False) -> str:
    start = '<details class="tool" open>' if is_open else '<details class="tool">'
    return f"{start}<summary>{title}</summary><pre>{html}</pre></details>\n"
