"""Approving, cancelling, retrying and clearing a job, and opening its session."""

from __future__ import annotations

from typing import Any

from textual.content import Content

from clikae.board.app import Board
from clikae.board.background import Feed
from clikae.board.dialogs.basic import Choice
from clikae.board.flows import launching, sessions
from clikae.board.flows.asking import agree_to, confirm
from clikae.board.themes import CAUTION
from clikae.board.widgets.cells import plain
from clikae.model.plain_text import printable
from clikae.model.queued_job import Job
from clikae.model.session import Session
from clikae.ops import job_changes
from clikae.ops import jobs as jobs_op
from clikae.sessions.index import Index
from clikae.text.errors import CodedError
from clikae.text.message import Message

_MAX_SHOWN_CHARACTERS = 20_000


async def approve(board: Board, job: Job, listing: Feed[Any]) -> None:
    prompt = await board.work(lambda: jobs_op.prompt_of(board.fleet, job))
    if len(prompt) > _MAX_SHOWN_CHARACTERS:
        raise CodedError("prompt_too_long_to_show", id=job.id)
    facts = [plain(fact, CAUTION) for fact in job_changes.what_it_would_do(job)]
    shown = Content("\n").join([*facts, Content(), Content(printable(prompt))])
    options = [(Message("no_go_back"), None), (Message("yes_approve_it"), True)]
    if not await board.ask(Choice(Message("ask_approve_job", job=job.label), shown, options)):
        return
    board.stop_if_demo()
    needed = await board.work(lambda: job_changes.consents_to_approve(board.fleet, job))
    consents = await agree_to(board, needed, ["other_vendor"])  # the facts have said that
    if consents:
        approved = await board.work(lambda: job_changes.approve(board.fleet, job, consents))
        board.say(approved.reason or Message("job_approved"))
        await listing.refresh()
        board.feeds.live.poke()


async def cancel(board: Board, job: Job, listing: Feed[Any]) -> None:
    warnings = [Message("its_work_is_kept")] if job.started_at else []
    question = Message("ask_cancel_job", job=job.label)
    if await confirm(board, question, warnings, Message("no_go_back"), Message("yes_cancel_it")):
        board.stop_if_demo()
        await board.work(lambda: job_changes.cancel(board.fleet, [job]), Message("cancelling"))
        await listing.refresh()
        board.feeds.live.poke()


async def retry(board: Board, job: Job, listing: Feed[Any]) -> None:
    board.stop_if_demo()
    await board.work(lambda: job_changes.retry(board.fleet, [job]))
    await listing.refresh()


async def clear(board: Board, job: Job, listing: Feed[Any]) -> None:
    warnings = [Message("its_branch_stays", branch=job.worktree.branch)] if job.worktree else []
    question = Message("ask_clear_job", job=job.label)
    if await confirm(board, question, warnings, Message("no_go_back"), Message("yes_clear_it")):
        board.stop_if_demo()
        _, kept = await board.work(lambda: job_changes.clear(board.fleet, [job]))
        board.warn(*(Message("job_kept", job=one.label, why=why) for one, why in kept))
        await listing.refresh()


async def read(board: Board, job: Job, listing: Feed[Any]) -> None:
    await sessions.read(board, await _session_of(board, job))


async def resume(board: Board, job: Job, listing: Feed[Any]) -> None:
    await launching.open_session(board, await _session_of(board, job))


async def copy_branch(board: Board, job: Job, listing: Feed[Any]) -> None:
    if job.worktree is None:
        raise CodedError("job_has_no_branch")
    await board.terminal.copy(job.worktree.branch)
    board.say(Message("copied_branch", branch=job.worktree.branch))


async def _session_of(board: Board, job: Job) -> Session:
    assert job.session
    _, session_id = job.session
    return await board.work(lambda: Index(board.fleet).any_copy(session_id))
