"""Telling the user of a session that waits or moved, a tank that is dry or back, or a job's end.

Several processes may see the same event. The one that first makes its marker in the cache sends it.
Nothing here waits, and no failure here reaches the caller.
"""

from __future__ import annotations

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from clikae.model import formatting
from clikae.model.formatting import place
from clikae.model.fuel import DAY, Observation
from clikae.model.open_session import OpenSession
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import files, log, notifiers
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.model.queued_job import Job

FUEL_LOOK = "fuel"  # the file whose time says when a monitor last read the fuel
_MARKER_SECONDS = 40 * DAY  # longer than any limit lasts


class Notification(NamedTuple):
    """One piece of news. Its fields are the keys of the JSON that a notifier gets."""

    event: Literal["waiting", "dry", "moved", "back", "job_ended"]
    title: str
    text: str
    tank: str | None
    session: str | None


def can_send(fleet: Fleet) -> bool:
    """Whether this process can reach the user. If not, it leaves the news to one that can."""
    has_desktop = notifiers.desktop_command(fleet.context.environment, "", "")
    return fleet.settings.notifies and bool(
        fleet.settings.notify_command or has_desktop or _has_terminal(fleet)
    )


def session_waits(fleet: Fleet, session: OpenSession) -> None:
    tank = session.tank
    title = Message("notify_waiting_title", engine=tank.engine)
    text = Message("notify_waiting", tank=tank.key, path=place(session.cwd), state=session.state)
    event = (tank.key, session.session_id or session.pid, session.since)
    _send_once(fleet, Notification("waiting", title, text, tank.key, session.session_id), event)


def limit_hit(fleet: Fleet, tank: Tank, limit: Observation, session_id: str | None) -> None:
    if limit.kind != "limit":
        return
    title = Message("notify_dry_title", tank=tank.key)
    if limit.resets_at:
        text = Message("notify_dry_until", time=formatting.when(limit.resets_at, time.time()))
    else:
        text = Message("notify_dry")
    # A session that is tried again meets the same limit again, with the same reset.
    event = (tank.key, session_id, limit.resets_at or limit.at)
    if _send_once(fleet, Notification("dry", title, text, tank.key, session_id), event):
        # So that the next monitor sees at once that the tank is dry, and can tell when it is back.
        with log.ignoring(OSError):
            (folder_in(fleet.store) / FUEL_LOOK).unlink(missing_ok=True)


def moved(fleet: Fleet, source: Tank, target: Tank, session_id: str | None) -> None:
    title = Message("notify_moved_title", target=target.key)
    text = Message("notify_moved", source=source.key)
    if can_send(fleet):
        _send(fleet, Notification("moved", title, text, target.key, session_id))


def tank_is_back(fleet: Fleet, tank: Tank) -> None:
    """The caller sees to it that this is sent once."""
    title = Message("notify_back_title", tank=tank.key)
    _send(fleet, Notification("back", title, Message("notify_back"), tank.key, None))


def job_ended(fleet: Fleet, job: Job) -> None:
    title = Message("notify_job_title", name=job.name, state=job.state)
    session_id = job.session[1] if job.session else None
    if can_send(fleet):
        _send(fleet, Notification("job_ended", title, job.reason or "", job.tank, session_id))


def job_needs_approval(fleet: Fleet, job: Job) -> None:
    title = Message("notify_approval_title", name=job.name)
    if can_send(fleet):
        _send(fleet, Notification("waiting", title, job.reason or "", job.request.asked_by, None))


def folder_in(store: Store) -> Path:
    return store.cache / "notifications"


def _send_once(fleet: Fleet, notification: Notification, event: tuple[object, ...]) -> bool:
    """Returns whether it was sent now."""
    if not can_send(fleet):
        return False
    name = hashlib.sha256(ascii((notification.event, *event)).encode()).hexdigest()[:24]
    folder = folder_in(fleet.store) / "sent"
    # If no marker can be made, nothing is sent, since it would be sent again at every look.
    with log.ignoring(OSError), suppress(FileExistsError):
        files.make_private_folder(folder)
        (folder / name).touch(exist_ok=False)
        _send(fleet, notification)
        for entry in files.entries_or_empty(folder):
            if entry.stat().st_mtime < time.time() - _MARKER_SECONDS:
                os.unlink(entry.path)
        return True
    return False


def _send(fleet: Fleet, notification: Notification) -> None:
    environment = fleet.context.environment
    command = fleet.settings.notify_command
    desktop = notifiers.desktop_command(environment, notification.title, notification.text)
    with log.ignoring(OSError, ValueError):
        if command:
            command = [os.path.expanduser(command[0]), *command[1:]]
            notifiers.run_in_background(
                command, environment, json.dumps(notification._asdict()) + "\n"
            )
        elif desktop:
            notifiers.run_in_background(desktop, environment)
        else:
            notifiers.to_terminal(environment, f"{notification.title}. {notification.text}")


def _has_terminal(fleet: Fleet) -> bool:
    return fleet.context.has_terminal and notifiers.has_terminal()
