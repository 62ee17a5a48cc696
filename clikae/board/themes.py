"""The board's own two themes, and the roles that its text is coloured by."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from rich.style import Style
from textual.app import App
from textual.theme import Theme
from textual.widget import Widget

from clikae.model.fuel import FuelState


def _theme(name: str, *, dark: bool, **colours: str) -> Theme:
    # Textual would tint the text colours. These are already chosen for contrast.
    text = {
        f"text-{role}": colours[role]
        for role in ("primary", "accent", "success", "warning", "error")
    }
    return Theme(name=name, dark=dark, variables=text, **colours)  # type: ignore[arg-type]


DARK = _theme(
    "clikae-dark",
    dark=True,
    background="#14161c",
    surface="#1c1f28",
    panel="#272c39",
    foreground="#dde1ea",
    primary="#7fb4f5",
    accent="#c4a2f7",
    success="#74d08c",
    warning="#ecc05f",
    error="#f57b7b",
)
LIGHT = _theme(
    "clikae-light",
    dark=False,
    background="#fbfaf7",
    surface="#f1efe9",
    panel="#e5e3dc",
    foreground="#23262e",
    primary="#1d5fb8",
    accent="#7440c4",
    success="#1b7a3a",
    warning="#946200",
    error="#c22f2f",
)

MUTED = "$foreground 65%"
FAINT = "$foreground 22%"
HEADING = "bold $text-primary"
KEY = "bold $text-accent"
GOOD = "$text-success"
CAUTION = "$text-warning"
BAD = "$text-error"
MATCH = "bold underline $text-warning"
SELECTED_TAB = "bold reverse $text-primary"
STATE_STYLES: dict[FuelState, str] = {
    "ready": GOOD,
    "low": CAUTION,
    "dry": f"bold {BAD}",
    "signed_out": CAUTION,
    "unknown": MUTED,
}

# For the parts of a chart: colours, or if there are to be none, shades.
_SHADES = "█░▓▒▞═·"
_DARK_SERIES = ("#5f9be8", "#f0d07a", "#3fa46a", "#e2b8ff", "#d9605f", "#9be3e6", "#7c8496")
_LIGHT_SERIES = ("#1d5fb8", "#e0a526", "#1b6b39", "#b992ee", "#b52a2a", "#55bfc6", "#666c7a")
# The styles that a conversation is drawn in, by name.
TEXT_ROLES = {
    "muted": MUTED,
    "faint": "$foreground 35%",
    "heading": HEADING,
    "key": KEY,
    "accent": "$text-accent",
    "prompt": "bold",
    "good": GOOD,
    "caution": CAUTION,
    "bad": BAD,
    "failure": f"bold {BAD}",
    "match": f"bold reverse {CAUTION}",
    "code": "on $surface",
    "added": f"{GOOD} on $success 12%",
    "removed": f"{BAD} on $error 12%",
}


def text_styles(widget: Widget) -> dict[str, Style]:
    """`TEXT_ROLES` in the colours of a widget's theme, for code that runs in a thread."""
    parse = widget.app.stylesheet.parse_style
    styles = {}
    for name, role in TEXT_ROLES.items():
        blended = (widget.visual_style + parse(role)).rich_style
        has_own_background = " on " in f" {role}"
        styles[name] = Style(
            color=blended.color,
            bgcolor=blended.bgcolor if has_own_background else None,
            bold=blended.bold,
            reverse=blended.reverse,
        )
    return styles


class Paint(NamedTuple):
    """How one part of a chart is told from the others."""

    colour: str
    block: str


def series_paints(app: App[Any]) -> list[Paint]:
    colours = _DARK_SERIES if app.current_theme.dark else _LIGHT_SERIES
    if app.no_color:
        return [Paint(app.current_theme.foreground or colours[0], block) for block in _SHADES]
    return [Paint(colour, "█") for colour in colours]


def default_theme() -> str:
    """Light if the terminal says that its background is."""
    return (
        LIGHT.name
        if os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
        else DARK.name
    )
