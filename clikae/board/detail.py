"""The pane that says more about the selected row."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from textual.content import Content
from textual.widget import Widget

from clikae.adapters.registry import ENGINES
from clikae.board.cells import cell, level_style, line, meter, plain
from clikae.board.state import Item, Live, session_of
from clikae.board.themes import CAUTION, FAINT, HEADING, KEY, MUTED, STATE_STYLES
from clikae.fuel import forecast
from clikae.model import formatting
from clikae.model.conversation import MessageKind
from clikae.model.fuel import WEEK, Reading, Window
from clikae.model.session import Session
from clikae.sessions import retention
from clikae.text.message import Message

_BLOCKS = "▁▂▃▄▅▆▇█"
_SPEAKERS = {"prompt": ("you  ", KEY), "reply": ("ai   ", HEADING)}
_ROOMY_HEIGHT = 12


class Detail(Widget):
    """The pane beside the list, with the details of the selected row."""

    def __init__(self) -> None:
        super().__init__()
        self._item: Item | None = None
        self._said: Sequence[tuple[MessageKind, str]] = ()
        self._cost: float | None = None
        self._terms: Sequence[str] = ()

    def show(
        self,
        item: Item | None,
        said: Sequence[tuple[MessageKind, str]],
        cost: float | None,
        terms: Sequence[str],
    ) -> None:
        self._cost = cost
        self._item = item
        self._said = said
        self._terms = terms
        self.refresh()

    def render(self) -> Content:
        width, height = self.size
        item = self._item
        now = time.time()
        lines: list[Content] = []
        if isinstance(item, Reading):
            lines = list(_tank_lines(item, width, height, now))
        elif session := session_of(item):
            lines = list(self._session_lines(session, width, height, now))
            lines += self._last_turns(width, height - len(lines))
        elif isinstance(item, Live):
            lines = [plain(Message("session_is_empty"), MUTED)]
        return Content("\n").join(
            text_line.truncate(width, ellipsis=True) for text_line in lines[:height]
        )

    def _session_lines(
        self, session: Session, width: int, height: int, now: float
    ) -> Iterator[Content]:
        roomy = height >= _ROOMY_HEIGHT
        if roomy:
            yield from _wrapped(plain(session.title, "bold", self._terms), width, 2)
        facts = (
            session.tank.key,
            formatting.place(session.cwd),
            session.branch,
            session.short_reference(8),
            formatting.size(session.size),
        )
        yield from _wrapped(plain(" · ".join(filter(None, facts)), MUTED), width, 1 + roomy)
        spent = formatting.session_facts(session, self._cost) + (
            ["pinned"] if session.pinned else []
        )
        if spent:
            yield plain(" · ".join(spent), MUTED)
        if session.diverged:
            others = ", ".join(reference.partition("@")[2] for reference in session.diverged)
            yield from _wrapped(
                plain(Message("diverged_in", others=others), CAUTION), width, 1 + roomy
            )
        elif roomy and session.copies[1:]:
            yield plain(Message("also_in", copies=", ".join(session.copies[1:])), MUTED)
        expiry = retention.expiry_warning(session, now)
        if expiry:
            yield from _wrapped(
                plain(
                    Message("may_expire", expiry=expiry, advice=retention.advice(session)), CAUTION
                ),
                width,
                4 if roomy else 2,
            )
        match = session.snippet
        if match and match != session.title:
            match = formatting.hit(session) + match
        for label, text in (("Match", match), ("Recap", session.recap)):
            if text and text != session.title:
                yield from _wrapped(
                    Content.assemble((f"{label}: ", MUTED), plain(text, "", self._terms)),
                    width,
                    3 if roomy else 1,
                )
        if roomy:
            yield Content()

    def _last_turns(self, width: int, height: int) -> list[Content]:
        lines: list[Content] = []
        most = 1 if height < 6 else min(6, height // 4 + 1)
        for kind, text in reversed(self._said):
            body = _wrapped(
                plain(" ".join(text[: width * most * 2].split()), "", self._terms), width - 5, most
            )
            if len(lines) + len(body) > height:
                break
            lines[:0] = [
                Content.assemble(_SPEAKERS[kind] if n == 0 else "     ", part)
                for n, part in enumerate(body)
            ]
        return lines


def _wrapped(content: Content, width: int, most: int) -> list[Content]:
    if most == 1 or width < 8 or content.cell_length <= width:
        return [content]
    lines = content.wrap(width, overflow="fold")
    if len(lines) > most:
        lines[most - 1] = lines[most - 1].rstrip().truncate(width - 1) + "…"
    return lines[:most]


def _tank_lines(reading: Reading, width: int, height: int, now: float) -> Iterator[Content]:
    tank = reading.tank
    account = reading.account
    roomy = height >= _ROOMY_HEIGHT
    seen = formatting.provenance(reading, now)
    yield line(
        plain(tank.key, "bold"),
        plain(" · ".join(filter(None, (account.email, account.plan))), MUTED),
    )
    yield line(
        plain(formatting.verdict(reading, now), STATE_STYLES[reading.state]),
        plain(seen and f"seen {seen}", MUTED),
    )
    for problem in reading.problems[:2]:
        yield from _wrapped(plain(problem, CAUTION), width, 3)
    if roomy:
        yield Content()
    names = max((len(formatting.window_name(window)) for window in reading.windows), default=0)
    for window in reading.windows:
        resets = f"resets {formatting.when(window.resets_at, now)}" if window.resets_at else ""
        bar = max(5, min(20, width - names - 38))
        yield line(
            cell(formatting.window_name(window), names, MUTED),
            meter(reading, window, bar),
            plain(resets, MUTED),
        )
    ahead = forecast.of(reading, now)
    if ahead.runs_dry_at and ahead.window:
        yield plain(
            Message(
                "runs_dry_about",
                window_name=formatting.window_name(ahead.window),
                time=formatting.when(ahead.runs_dry_at, now),
            ),
            CAUTION,
        )
    if ahead.lapses_percent:
        yield plain(Message("lapses_at_this_pace", lapses_percent=ahead.lapses_percent), MUTED)
    charted = max(
        reading.windows,
        key=lambda window: (window.model is None, window.minutes or 0),
        default=None,
    )
    if charted and len(charted.history) > 1:
        yield from _chart(charted, width, 4 if height >= 16 else 2 if roomy else 1, now)
    if roomy:
        yield Content()
    for remark in _remarks(reading):
        yield from _wrapped(plain(remark, MUTED), width, 3)


def _remarks(reading: Reading) -> Iterator[str]:
    tank = reading.tank
    engine = ENGINES[reading.tank.engine]
    if reading.state == "signed_out":
        yield Message("how_to_sign_in", command=engine.sign_in_command(tank))
    elif reading.state == "unknown":
        yield Message("nothing_on_record")
    if reading.vendor_words:
        yield f'{tank.engine} said: "{reading.vendor_words}"'
    if reading.twins:
        yield Message("shares_quota", twins=", ".join(reading.twins))
    if engine.machine_wide:
        yield f"{engine.name} has {formatting.MACHINE_WIDE}."
    if tank.solo:
        yield f"Solo: {tank.solo_reason or 'nothing is carried to it'}"
    if tank.standby:
        yield Message("default_login_hint", engine=tank.engine, name=tank.name)
    yield formatting.place(tank.path)


def _chart(window: Window, width: int, rows: int, now: float) -> Iterator[Content]:
    """The highest reading in each slice of the last week.

    A slice with no reading is a dot, not a zero.
    """
    caption = f"{formatting.window_name(window)} use, last 7 days"
    columns = max(7, min(56, width - (len(caption) + 2 if rows == 1 else 0)) // 7 * 7)
    peaks: dict[int, float] = {}
    for at, used in window.history:
        column = min(columns - 1, int((at - now + WEEK) / WEEK * columns))
        peaks[column] = max(used, peaks.get(column, 0))

    def mark(column: int, row: int) -> tuple[str, str]:
        if column not in peaks:
            return (" " if row else "·"), FAINT
        eighths = max(1, round(min(peaks[column], 100) / 100 * rows * 8)) - row * 8
        return (_BLOCKS[min(eighths, 8) - 1] if eighths > 0 else " "), level_style(peaks[column])

    bars = [
        Content.assemble(*(mark(column, row) for column in range(columns)))
        for row in reversed(range(rows))
    ]
    if rows == 1:
        yield line(bars[0], plain(caption, MUTED))
    else:
        yield from (Content(), plain(caption, MUTED), *bars)
