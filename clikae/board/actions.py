"""The one table of actions. It feeds the keys, the footer, the palette, the help and the docs."""

from __future__ import annotations

from typing import NamedTuple

from clikae.text.phrase import Phrase

_KEY_NAMES = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "esc",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


class Action(NamedTuple):
    """One thing that a key does."""

    keys: str  # with spaces between them
    call: str  # as Textual names an action of the screen. `flow` starts one of `flows`
    summary: str
    footer: str = ""  # its word in the footer, if it has one
    on: str = ""  # what must hold for it to apply, as `Page.conditions` says

    @property
    def key_names(self) -> list[str]:
        return [_KEY_NAMES.get(key, key) for key in self.keys.split()]


class Group(NamedTuple):
    """Actions that belong together, in the footer's order."""

    title: str
    actions: tuple[Action, ...]


def _group(title: str, *actions: Action) -> Group:
    worded = (
        one._replace(summary=Phrase(one.summary), footer=Phrase(one.footer)) for one in actions
    )
    return Group(Phrase(title), tuple(worded))


def _flow(keys: str, name: str, summary: str, footer: str = "", on: str = "") -> Action:
    return Action(keys, f"flow('{name}')", summary, footer, on)


LIVE = _group(
    "Live",
    _flow("enter", "live.go_there", "Go to its terminal", "go there", "live"),
    _flow("y", "agents.allow", "Allow or answer what it asks", "allow", "asking"),
    _flow("N", "agents.deny", "Deny it", "deny", "asking"),
    _flow("i", "agents.prompt", "Send it a prompt", "prompt", "agent"),
    _flow("r", "carrying.choose", "Move it to another tank, in place", "move", "live"),
    _flow("K", "live.close", "Close it, after asking", "close", "live"),
)
SESSION = _group(
    "Session",
    _flow("enter", "launching.resume", "Resume it", "resume", "closed"),
    _flow("u", "trashing.undo", "Undo the last move to the trash", "undo", "discarding"),
    Action("space", "read", "Read it", "read", "session"),
    _flow("r", "carrying.choose", "Carry it to another tank", "carry", "closed"),
    Action("m", "mark", "Mark it, to act on several", "mark", "session"),
    _flow(
        "d", "trashing.discard", "Move it to the trash, or all that are marked", "trash", "session"
    ),
    _flow("b", "sessions.choose_step", "Branch it from one of its steps", on="session"),
    _flow("a", "sessions.name", "Name it", "name", "session"),
    _flow("p", "sessions.pin", "Pin or unpin it, or all that are marked", "pin", "session"),
    _flow("Y", "sessions.copy_id", "Copy its id, or those of all that are marked", on="session"),
    _flow("e", "sessions.export", "Export it, or all that are marked", "export", "session"),
)
TANK = _group(
    "Tank",
    _flow("enter", "launching.launch", "Launch it", "launch", "tank"),
    _flow("r", "carrying.choose", "Carry this project's newest session", "carry", "tank"),
    _flow("x", "launching.ephemeral", "Launch it without memory, skills or MCP", on="tank"),
    _flow("a", "tanks.rename", "Rename it", on="tank"),
    _flow("d", "tanks.remove", "Move it to the trash", on="tank"),
    _flow("[", "tanks.move_up", "Move it up the burn order", on="tank"),
    _flow("]", "tanks.move_down", "Move it down the burn order", on="tank"),
    _flow("s", "tanks.solo", "Make it solo, or let it rejoin", on="tank"),
)
NEW = _group(
    "New",
    _flow("o", "new_session.start", "Start a new session", "new session"),
    _flow("n", "tanks.create", "Make a tank, and sign in"),
    _flow("S", "tanks.set_up", "Run the guided set-up"),
)
FLEET = _group(
    "Fleet",
    _flow("f", "tanks.refresh", "Ask the engines for their figures"),
    _flow("A", "preferences.autonomy", "Set whether work moves by itself at a limit"),
    _flow("c", "trashing.clean", "Clean: choose old and redundant sessions to trash", "clean"),
)
SEARCH_BOX = _group(
    "Search box",
    Action("enter", "open_found", "Open the selected match", "open", "typing"),
    Action(
        "tab", "leave_search", "Leave the search box, and keep its results", "results", "typing"
    ),
    Action("escape", "back", "Clear the search", "clear", "typing"),
)
SESSIONS = _group("Sessions", Action("v", "regroup", "Group by project, or by time", "group"))
READER = _group(
    "Reader",
    Action("enter", "find", "In the search line: find the words", "find", "typing"),
    Action(
        "enter", "branch", "When choosing a step: branch from it", "branch and resume", "choosing"
    ),
    Action("enter", "fold", "Unfold or fold the tool call", "unfold"),
    Action("escape q", "back", "Close the search, or else the reader", "back"),
    _flow("r", "carrying.choose", "Move it to another tank, in place", "move", "live"),
    _flow("r", "carrying.choose", "Carry it to another tank", on="closed"),
    Action("/", "search", "Search this session", "search"),
    Action("n", "match(1)", "The next match", "next", "searched"),
    Action("N", "match(-1)", "The match before", "previous", "searched"),
    Action("]", "prompt(1)", "The next prompt", "next prompt"),
    Action("[", "prompt(-1)", "The prompt before"),
    Action("Y y", "copy", "Copy the step", "copy"),
    Action("b", "branch", "Branch from the step, and resume the branch", "branch"),
    Action("P", "replay", "Replay from the step, in a copy of the project", "replay"),
    Action("F", "jump(-1)", "Follow it as it works", "follow", "live"),
    Action("z", "fold_all", "Unfold or fold every tool call"),
    Action("space", "page(1)", "A page down"),
    _flow("o", "launching.open_session", "Resume it, or go to its terminal", "open"),
)
USAGE = _group(
    "Usage",
    Action(
        "enter",
        "drill",
        "From a day to its projects, and on to their sessions",
        "look inside",
        "group",
    ),
    Action("escape", "back", "Back to the projects, or to the days", "back", "drilled"),
    Action("enter space", "read", "On a session: read it", "read", "session"),
    Action(
        "v",
        "view",
        "Show the fuel or the spending, where both do not fit",
        "fuel/spending",
        "cramped",
    ),
    Action("m", "measure", "Chart the cost, or the tokens", "cost/tokens", "spending"),
    Action("s", "stack", "Stack by tank, project or model", "stack by", "spending"),
    Action("p", "period", "Show 7, 30 or 90 days", "period", "spending"),
    Action("w", "window", "Chart the weekly windows, or the five-hour ones", "window"),
    Action("left", "move(1)", "The day before", on="days"),
    Action("right", "move(-1)", "The day after", on="days"),
)
JOBS = _group(
    "Jobs",
    _flow(
        "y",
        "jobs.approve",
        "Show what a model asks for, and approve it",
        "approve",
        "job_unapproved",
    ),
    _flow("enter", "jobs.resume", "Resume its session", "resume", "job_resumable"),
    Action("v", "view", "Show its diff, or its output", "diff/output", "job"),
    _flow("space", "jobs.read", "Read its session", "read", "job_with_session"),
    _flow("K N", "jobs.cancel", "Cancel it, after asking", "cancel", "job_unfinished"),
    _flow("r", "jobs.retry", "Queue it again", "retry", "job_retriable"),
    _flow("d", "jobs.clear", "Clear it, and keep its branch", "clear", "job_ended"),
    Action("]", "scroll_pane(1)", "A page down in its output or diff", "scroll", "job"),
    Action("[", "scroll_pane(-1)", "A page up in them", on="job"),
    _flow("Y", "jobs.copy_branch", "Copy the name of its branch", on="job"),
)
MAIL = _group(
    "Mail",
    Action("enter", "send", "Send the message", "send", "typing"),
    Action("escape", "back", "Leave the line", "done", "typing"),
    Action("enter w", "write", "Write in the conversation", "write", "conversation"),
)
AGENTS = _group(
    "Agents",
    Action("w", "write", "Write mail to the agent", "mail", "agent"),
    Action("space", "read", "Read its session", "read", "session"),
)
CLEAN = _group(
    "Clean",
    Action("space m", "tick", "Tick or untick the row", "tick"),
    Action("a", "tick_all", "Tick or untick every row", "all"),
    Action("enter", "confirm", "Move what is ticked to the trash, after asking", "to the trash"),
    Action("escape q", "back", "Leave, and move nothing", "back"),
)
MOVE = _group(
    "Cursor",
    Action("up k shift+tab", "move(-1)", "Up"),
    Action("down j tab", "move(1)", "Down"),
    Action("pageup left", "page(-1)", "A page up"),
    Action("pagedown right", "page(1)", "A page down"),
    Action("g home", "jump(1)", "To the top; 1 to 9 go to that row"),
    Action("G end", "jump(-1)", "To the bottom"),
)
SCREENS = _group(
    "Screens",
    Action("/", "search", "Search every tank: words, file:, cmd:, branch:", "search"),
    Action("H", "show('home')", "Home", on="tabs"),
    Action("R", "show('sessions')", "Sessions, from every directory", on="tabs"),
    Action("U", "show('usage')", "Usage", on="tabs"),
    Action("J", "show('jobs')", "Jobs, with their output and diffs", on="tabs"),
    Action("M", "show('agents')", "Agents, and their mail", on="tabs"),
    Action(">", "next_screen(1)", "The next screen", on="tabs"),
    Action("<", "next_screen(-1)", "The screen before", on="tabs"),
    Action("escape", "back", "Dismiss, or go back; from an idle Home, quit"),
)
BOARD = _group(
    "Board",
    Action("?", "help", "Explain this screen and its keys"),
    _flow("l", "preferences.choose_language", "Choose the language"),
    Action("t", "app.theme", "Switch between dark and light"),
    Action("ctrl+p", "app.command_palette", "Find a command or a theme by name"),
    Action("q ctrl+c", "app.quit", "Quit", "quit"),
)
GROUPS = (
    SCREENS,
    LIVE,
    SESSION,
    TANK,
    NEW,
    FLEET,
    SESSIONS,
    SEARCH_BOX,
    READER,
    USAGE,
    JOBS,
    AGENTS,
    MAIL,
    CLEAN,
    MOVE,
    BOARD,
)
