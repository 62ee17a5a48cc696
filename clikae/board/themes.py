"""The board's own two themes, and the roles that its text is coloured by."""

from __future__ import annotations

import os

from textual.theme import Theme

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
STATE_STYLES: dict[FuelState, str] = {
    "ready": GOOD,
    "low": CAUTION,
    "dry": BAD,
    "signed_out": CAUTION,
    "unknown": MUTED,
}


def default_theme() -> str:
    """Light if the terminal says that its background is."""
    return (
        LIGHT.name
        if os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
        else DARK.name
    )
