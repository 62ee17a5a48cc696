"""The one table of actions. It feeds the keys, the footer, the palette, the help and the docs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from textual.binding import Binding, BindingType


class Action(NamedTuple):
    """One thing that a key does on the board."""

    group: str
    call: str  # as Textual names an action: `action_<name>` on the board's screen
    keys: tuple[str, ...]
    summary: str
    footer: str | None = None


ACTIONS = (
    Action("Go", "open", ("enter",), "Launch, resume or attach", "open"),
    Action("Go", "carry", ("r",), "Carry a session to another tank", "carry"),
    Action("Go", "branch", ("b",), "Branch a session from one of its steps"),
    Action("Go", "ephemeral", ("x",), "Launch it without memory, skills or MCP"),
    Action("Go", "close_session", ("K",), "Close a live tmux session, or stop an agent"),
    Action("Agents", "decide(True)", ("y",), "Allow what the agent waits for"),
    Action("Agents", "decide(False)", ("N",), "Deny it"),
    Action("Agents", "send_line", ("i",), "Send the agent a line"),
    Action("Find", "search", ("/",), "Search every tank: words, file:, cmd:, branch:", "search"),
    Action("Find", "everywhere", ("R",), "Show every directory's sessions, or this one's"),
    Action("Find", "clean", ("c",), "Choose sessions to move to the trash"),
    Action("Tanks", "set_up", ("S",), "Run the guided set-up"),
    Action("Tanks", "new_tank", ("n",), "Make a tank, and sign in", "new"),
    Action("Tanks", "rename_tank", ("a",), "Rename the tank"),
    Action("Tanks", "remove_tank", ("d",), "Move the tank to the trash"),
    Action("Tanks", "reorder(-1)", ("[",), "Move the tank up the burn order"),
    Action("Tanks", "reorder(1)", ("]",), "Move the tank down the burn order"),
    Action("Tanks", "solo", ("s",), "Make the tank solo, or let it rejoin"),
    Action("Tanks", "refresh", ("f",), "Ask the engines for their figures"),
    Action("Tanks", "autonomy", ("A",), "Set whether work moves by itself at a limit"),
    Action("Move", "move(-1)", ("up", "k", "shift+tab"), "Up"),
    Action("Move", "move(1)", ("down", "j", "tab"), "Down"),
    Action("Move", "page(-1)", ("pageup", "left"), "A page up"),
    Action("Move", "page(1)", ("pagedown", "right"), "A page down"),
    Action("Move", "jump(1)", ("g", "home"), "To the top; 1 to 9 go to that row"),
    Action("Move", "jump(-1)", ("G", "end"), "To the bottom"),
    Action("Board", "theme", ("t",), "Switch between dark and light"),
    Action("Board", "app.command_palette", ("ctrl+p",), "Find a command or a theme by name"),
    Action("Board", "help", ("?",), "Explain the board and its keys", "keys"),
    Action("Board", "back", ("escape",), "Clear the search, or else quit"),
    Action("Board", "app.quit", ("q", "ctrl+c"), "Quit", "quit"),
)


def bindings_for(actions: Iterable[Action]) -> list[BindingType]:
    """Textual's bindings. The footer shows the first key of each action that has a word for it."""
    return [
        Binding(
            key,
            action.call,
            action.footer or "",
            show=bool(action.footer) and key == action.keys[0],
            key_display=_KEY_NAMES.get(key, key),
        )
        for action in actions
        for key in action.keys
    ]


_KEY_NAMES = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "esc",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


def key_names(action: Action) -> list[str]:
    return [_KEY_NAMES.get(key, key) for key in action.keys]


MOVES = [action for action in ACTIONS if action.group == "Move"]
