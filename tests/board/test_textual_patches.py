"""The board replaces two private parts of Textual. These tests fail if Textual changes either."""

import inspect
import sys

import pytest
from textual.app import App
from textual.drivers import linux_driver

from clikae.board import paste
from clikae.board.app import Board
from clikae.board.state import BoardState
from tests.harness import this_fleet


def test_the_driver_still_makes_its_parser_by_the_name_that_is_replaced():
    paste.install()
    assert linux_driver.XTermParser is paste.WholePastes
    assert "XTermParser(" in inspect.getsource(linux_driver.LinuxDriver)


def test_a_crash_report_holds_no_local_variables(capfd):
    token = "sk-ant-" + "x" * 20

    async def crash(pilot):
        def fail(secret=token):
            raise RuntimeError("on purpose")

        pilot.app.call_later(fail)

    assert hasattr(App, "_fatal_error")
    Board(BoardState(this_fleet())).run(headless=True, auto_pilot=crash)
    report = "".join(capfd.readouterr())
    assert "on purpose" in report
    assert token not in report


def test_the_switch_interval_is_restored(play):
    before = sys.getswitchinterval()
    play(["j"])
    assert sys.getswitchinterval() == pytest.approx(before)
