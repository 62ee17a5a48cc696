"""Rewrite the table of keys in docs/board.md from the board's table of actions."""

from pathlib import Path

from clikae.board.actions import ACTIONS, key_names

PAGE = Path(__file__).parents[1] / "docs/board.md"


def updated_page():
    rows = [f"| {' '.join(f'`{key}`' for key in key_names(one))} | {one.summary} |\n" for one in ACTIONS]
    return PAGE.read_text().partition("## Keys")[0] + "## Keys\n\n| Key | Does |\n|---|---|\n" + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(updated_page())
