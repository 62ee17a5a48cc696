"""The rows of recorded and live sessions, in whatever width there is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from rich.cells import cell_len
from textual.content import Content

from clikae.board.state import BoardState, Live, identity
from clikae.board.themes import BAD, CAUTION, GOOD, KEY, MUTED
from clikae.board.widgets.cells import GAP, cell, line, number, plain, share, widest
from clikae.board.widgets.cursor import Label
from clikae.model import formatting
from clikae.model.fuel import MINUTE
from clikae.model.open_session import OpenSession
from clikae.model.session import Session, believable
from clikae.text.language import translated
from clikae.text.phrase import Phrase, joined

URGENT_STATES = {"waiting": Phrase("waiting"), "dry": Phrase("at a limit")}  # these need the user
_STATE_STYLES = {"waiting": f"bold {CAUTION}", "busy": GOOD, "dry": f"bold {BAD}"}
_STATE_MARKS = {"waiting": "◆", "busy": "◈", "dry": "✗"}
_MARK_WIDTH = 2
_SAMPLE = 200  # how many rows the columns' widths go by
_LEAST_FOR_LATEST = 24
_LEAST_FOR_SNIPPET = 56


def state_style(open_session: OpenSession) -> str:
    return _STATE_STYLES.get(open_session.state_code, MUTED)


def state_mark(open_session: OpenSession) -> Content:
    return plain(f"{_STATE_MARKS.get(open_session.state_code, '◇')} ", state_style(open_session))


def state_in_words(open_session: OpenSession, now: float) -> str:
    """Such as "waiting 4m"."""
    words = URGENT_STATES.get(open_session.state_code)
    since = open_session.since
    # An idle session has no seconds, so that an idle board has nothing to draw.
    is_timed = since and (now - since >= MINUTE or open_session.state_code != "idle")
    time = formatting.duration(now - since) if since and is_timed else ""
    return joined(" ", (words or open_session.state, time))


class LiveRows:
    """Draws the live sessions as they are at one moment."""

    def __init__(self, state: BoardState, live: Sequence[Live], now: float) -> None:
        self._state = state
        self._live = live
        self._now = now
        self._columns = cache(self._fit_columns)

    def rows(self) -> list[Live | Label]:
        """One that waits is followed by what it asks."""
        rows: list[Live | Label] = []
        for row in self._live:
            rows.append(row)
            if row.open_session.state_code == "waiting":
                words = translated(joined(": ", (row.open_session.state, row.asks)))
                rows.append(Label("", f"   ↳ {words}", CAUTION))
        return rows

    def _texts(self, row: Live) -> dict[str, str]:
        session = row.session
        tokens = session.context_tokens if session else None
        return {
            "title": row.title,
            "state": state_in_words(row.open_session, self._now),
            "project": self._state.project_name(row.cwd),
            "branch": session.branch or "" if session else "",
            "model": formatting.model_name(session.model or "") if session else "",
            "context": formatting.tokens(tokens) if tokens else "",
            "tank": row.open_session.tank.key,
        }

    def _fit_columns(self, width: int) -> dict[str, int]:
        texts = [self._texts(row) for row in self._live]
        least = {"title": 20, "state": 20, "project": 6, "branch": 8, "model": 7, "context": 5}
        columns = {
            name: (least.get(name, 15), widest((one[name] for one in texts), 44))
            for name in texts[0]
        }
        widths = share(width - _MARK_WIDTH, **columns)
        # What the title has no use for goes to the latest step, if that is enough.
        spare = widths["title"] - columns["title"][1]
        if spare >= _LEAST_FOR_LATEST:
            widths.update(title=columns["title"][1], latest=spare - len(GAP))
        return widths

    def draw(self, row: Live, width: int) -> Content:
        widths = self._columns(width)
        texts = self._texts(row)
        style = state_style(row.open_session)
        facts = ("project", "branch", "tank", "model")
        mark = _marked(self._state, row.session) or state_mark(row.open_session)
        return line(
            mark + cell(texts["title"], widths["title"]),
            *(cell(texts[name], widths[name], MUTED) for name in facts),
            number(texts["context"], widths["context"], MUTED),
            cell(texts["state"], widths["state"], style),
            cell("" if row.asks else row.latest, widths.get("latest", 0), MUTED),
        )


class SessionRows:
    """Draws recorded sessions as they are at one moment."""

    def __init__(
        self,
        state: BoardState,
        rows: Sequence[object],
        now: float,
        *,
        with_project: bool,
        terms: Sequence[str] = (),
    ) -> None:
        self._state = state
        self._sample = [row for row in rows[:_SAMPLE] if isinstance(row, Session)]
        self._now = now
        self._with_project = with_project
        self._terms = terms
        self._columns = cache(self._fit_columns)

    def _fit_columns(self, width: int) -> dict[str, int]:
        sample = self._sample
        projects = (self._state.project_name(session.cwd) for session in sample)
        models = (formatting.model_name(session.model or "") for session in sample)
        age = widest(("!29d", formatting.age(0)), 8)  # "now" is longer in some languages
        has_snippets = any(session.snippet for session in sample)
        return share(
            width - _MARK_WIDTH,
            title=(
                min(width - 8, _LEAST_FOR_SNIPPET) if has_snippets else 26,
                90 if has_snippets else 40,
            ),
            age=(age, age),
            project=(7, widest(projects, 18) * self._with_project),
            tank=(15, widest((reading.tank.key for reading in self._state.tanks.readings), 24)),
            branch=(10, widest((session.branch for session in sample), 24)),
            cost=(6, 7 * bool(self._state.sessions.costs)),
            model=(12, widest(models, 14) * (width >= 100)),
        )

    def draw(self, session: Session, width: int) -> Content:
        from clikae.sessions import retention

        state = self._state
        widths = self._columns(width)
        cost = state.cost_of(session)
        is_expiring = bool(retention.expiry_warning(session, self._now))
        is_dated = believable(session.updated_at, self._now)
        age = translated(formatting.age(self._now - session.updated_at)) if is_dated else "?"
        age = "!" * is_expiring + age
        return line(
            self._mark(session) + self._title(session, widths["title"]),
            cell(state.project_name(session.cwd), widths["project"], MUTED),
            cell(session.branch or "", widths["branch"], MUTED),
            cell(session.tank.key, widths["tank"], MUTED),
            cell(formatting.model_name(session.model or ""), widths["model"], MUTED),
            number(age, widths["age"], CAUTION if is_expiring else MUTED),
            number(_dollars(cost, widths["cost"]), widths["cost"], MUTED),
        )

    def _mark(self, session: Session) -> Content:
        live = self._state.live_of(session)
        if live:
            usual = state_mark(live.open_session)
        else:
            usual = plain("★ " if session.pinned else "  ", CAUTION)
        return _marked(self._state, session) or usual

    def _title(self, session: Session, width: int) -> Content:
        """With where it matched, or else its recap, if there is room."""
        note = plain(Phrase("diverged"), CAUTION) if session.diverged else Content()
        width -= note.cell_length + len(GAP) if note else 0
        extra = session.recap
        if session.snippet and session.snippet != session.title:
            extra = translated(formatting.hit(session)) + self._from_the_match(session.snippet)
        if not extra or width < _LEAST_FOR_SNIPPET:
            return line(cell(session.title, width, "", self._terms), note)
        own = min(max(24, cell_len(session.title)), width * 2 // 5)
        return line(
            cell(session.title, own, "", self._terms),
            cell(extra, width - own - len(GAP), MUTED, self._terms),
            note,
        )

    def _from_the_match(self, snippet: str) -> str:
        """A row has room for little of a snippet, so it starts a word before the match."""
        from clikae.sessions.query import spans

        found = spans(snippet, self._terms, first_only=True)
        word_start = snippet.rfind(" ", 0, found[0][0]) if found else -1
        start = snippet.rfind(" ", 0, max(0, word_start)) + 1
        return f"…{snippet[start:]}" if start else snippet


def _marked(state: BoardState, session: Session | None) -> Content:
    return plain("✓ ", KEY) if session and identity(session) in state.marked else Content()


def _dollars(cost: float | None, width: int) -> str:
    if cost is None:
        return ""
    exact = formatting.dollars(cost)
    return exact if len(exact) <= width else f"${formatting.tokens(round(cost))}"
