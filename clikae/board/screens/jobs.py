"""Jobs: the queue, with the selected job's output as it comes, or its diff."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content

from clikae.board import actions
from clikae.board.background import Feed, Pace
from clikae.board.reading.other_blocks import DiffBlocks, OutputBlocks
from clikae.board.rows import jobs as job_rows
from clikae.board.screens.listing import FedListing
from clikae.board.screens.panes import arrange
from clikae.board.themes import BAD, CAUTION, MUTED
from clikae.board.widgets.cells import plain
from clikae.board.widgets.cursor import Label
from clikae.board.widgets.pager import Pager
from clikae.board.widgets.rowlist import BORDER_ROWS, RowList
from clikae.jobs import output_log
from clikae.model.plain_text import printable
from clikae.model.queued_job import Job
from clikae.ops import job_report
from clikae.ops import jobs as jobs_op
from clikae.text.message import Message
from clikae.text.phrase import Phrase

_ENDED_SHOWN = 500
_OUTPUT_BYTES = 100_000
_LEAST_LIST_WIDTH = 64
_LIST_PACE = Pace(0.5, 5, 200)
_PANE_PACE = Pace(0.5, 3, 100)
_SETTLE_SECONDS = 0.04


class _PaneText(NamedTuple):
    """What the pane shows of one job."""

    job_id: int
    is_diff: bool
    text: str
    ended_at: float | None


class JobsScreen(FedListing):
    """The screen of queued, running and ended jobs."""

    TAB = "jobs"
    GROUPS = (actions.JOBS, actions.SCREENS, actions.MOVE, actions.BOARD)

    def __init__(self) -> None:
        super().__init__()
        self._jobs: Sequence[Job] | None = None
        self._wants_diff = False
        self._wanted: Job | None = None  # the job that the pane is to show
        self._shown: _PaneText | None = None
        self._list = RowList("jobs")
        self._pane = Pager("output", has_cursor=False)
        background = self.board.background
        self.reading = Feed(background, self._read, self._show, _LIST_PACE, on_error=self._failed)
        self._pane_reading = Feed(
            background, self._read_pane, self._show_pane, _PANE_PACE, delay=_SETTLE_SECONDS
        )

    def compose_body(self) -> ComposeResult:
        yield Container(Vertical(self._list, id="lists"), self._pane, id="panes")

    def on_mount(self) -> None:
        self._pane_reading.start(self)

    def _read(self) -> Sequence[Job] | None:
        if not self.is_current:
            return self._jobs
        return jobs_op.stored(self.state.fleet, _ENDED_SHOWN)[0]

    def _show(self, jobs: Sequence[Job] | None) -> None:
        has_a_clock = any(job.state == "running" for job in jobs or ())
        if jobs != self._jobs or self._problem or (has_a_clock and self.is_current):
            self._jobs = jobs
            self._problem = ""
            self.redraw()

    def draw(self) -> None:
        jobs = job_rows.JobRows(self._jobs or ())
        empty = [] if self._jobs is None else [Label("", Message("no_jobs_hint"))]
        summary = job_report.summary(self._jobs or ())
        self._list.show(Phrase("Jobs"), jobs.rows() or empty, jobs.draw, summary)
        rows = self.body_height
        if arrange(self, self._pane, rows, least_rows=0, least_list_width=_LEAST_LIST_WIDTH):
            # The pane is below the list, and gets all that the list does not need.
            self._pane.styles.height = rows - self._list.fit_rows(max(3, rows // 2))
        else:
            self._list.fit_rows(rows, fills=True)
        self.set_rows({self._list: self._list.rows})

    def show_selection(self) -> None:
        super().show_selection()
        job = self.selected if isinstance(self.selected, Job) else None
        if (job and job.id) != (self._wanted and self._wanted.id):
            self._clear_pane()
        if job != self._wanted:
            self._wanted = job
            self._pane_reading.poke()
        view = Message("its_diff") if self._wants_diff else Message("its_output")
        self._pane.border_title = plain(f"{job.id} {job.name}" if job else "")
        self._pane.border_subtitle = plain(view if job else "")
        width = self._pane.size.width - 2
        most = max(2, (self._pane.size.height - BORDER_ROWS) // 2)
        facts = job_rows.facts(job, width)[:most] if job and width > 0 else []
        self._pane.set_heading([*facts, Content()] if facts else [])

    def _clear_pane(self) -> None:
        self._shown = None
        self._pane.show(None)

    def _read_pane(self) -> _PaneText | None:
        job = self._wanted
        shown = self._shown
        is_diff = self._wants_diff
        if job is None or not self.is_current:
            return None
        if shown and job.has_ended and shown == (job.id, is_diff, shown.text, job.ended_at):
            return shown
        fleet = self.state.fleet
        if is_diff:
            files = "\n".join(map(job_report.in_a_line, job.changes or ()))
            text = job_report.patch_of(job) or files or Message("no_diff_to_show")
        else:
            prompt = printable(jobs_op.prompt_of(fleet, job)[:_OUTPUT_BYTES]).strip()
            asked = "".join(f"› {line}\n" for line in prompt.splitlines())
            text = f"{asked}\n{output_log.read(fleet.store, job.id, -_OUTPUT_BYTES)[0]}"
        return _PaneText(job.id, is_diff, text, job.ended_at)

    def _show_pane(self, read: _PaneText | None) -> None:
        earlier = self._shown
        is_wanted = read and self._wanted and read[:2] == (self._wanted.id, self._wants_diff)
        if not (read and is_wanted) or read == earlier:
            return
        self._shown = read
        blocks = DiffBlocks(read.text) if read.is_diff else OutputBlocks(read.text)
        if earlier:
            self._pane.replace(blocks)
        else:
            self._pane.show(blocks, 0 if read.is_diff else None)
        self.show_selection()  # the pane may only now have its size

    def conditions(self) -> set[str]:
        job = self.selected
        if not isinstance(job, Job):
            return super().conditions()
        holds = {
            "job": True,
            "job_unapproved": job.waiting_for == "approval",
            "job_unfinished": not job.has_ended,
            "job_ended": job.has_ended,
            "job_retriable": job.can_be_retried,
            "job_with_session": job.session,
            "job_resumable": job.session and job.has_ended,
        }
        return super().conditions() | {name for name, value in holds.items() if value}

    def advice(self) -> Content:
        job = self.selected
        if self._problem:
            return plain(self._problem, BAD)
        if isinstance(job, Job) and job.waiting_for == "approval":
            return plain(Message("press_y_to_approve"), CAUTION)
        if isinstance(job, Job) and job.has_ended and job.worktree and job.changes:
            return plain(Message("how_to_merge", branch=job.worktree.branch), MUTED)
        return Content()

    def action_flow(self, name: str) -> None:
        if name.startswith("jobs."):
            self.board.flows.start(name, self.selected, self.reading)
        else:
            super().action_flow(name)

    def action_view(self) -> None:
        self._wants_diff = not self._wants_diff
        self._clear_pane()
        self._pane_reading.poke()
        self.show_selection()

    def action_scroll_pane(self, pages: int) -> None:
        self._pane.scroll_lines(pages * max(1, self._pane.viewport.height - 1))
