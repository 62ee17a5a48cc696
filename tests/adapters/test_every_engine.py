"""What holds for every engine."""

import sys
from pathlib import Path

import platformdirs
import pytest

import clikae as package
from clikae.adapters.registry import ENGINES
from clikae.system.platforms import cache_folder


@pytest.mark.parametrize(
    "engine",
    [engine for engine in ENGINES.values() if not engine.machine_wide],
    ids=lambda e: e.name,
)
def test_each_engine_can_be_made_listed_and_launched(clikae, engine):
    clikae.stand_in(engine.name)
    assert clikae("init", engine.name, "x").code == 0
    assert [(row["cli"], row["profile"]) for row in clikae("tanks", "--json").json] == [
        (engine.name, "x")
    ]
    seen = clikae.spawn("x").json
    assert engine.selector in [*seen["env"], *seen["argv"]]


@pytest.mark.parametrize("variable", [None, "", "/somewhere/else"])
def test_the_cache_is_where_platformdirs_says(monkeypatch, request, variable):
    if sys.platform == "darwin":
        request.getfixturevalue("mac")
    if variable is not None:
        monkeypatch.setenv("XDG_CACHE_HOME", variable)
    assert cache_folder() == platformdirs.user_cache_path("clikae")


def test_the_python_api_returns_what_the_commands_print(clikae):
    clikae.session(clikae.claude("a")).limit()
    assert package.list_tanks() == clikae("tanks", "--json").json
    assert package.read_fuel() == clikae("fuel", "--json").json
    (clikae.store / "config.toml").write_text("broken")
    with pytest.raises(package.ClikaeError):
        package.read_fuel()


def test_the_versions_that_doctor_calls_tested_are_the_ones_installed_for_the_tests():
    pinned = (Path(__file__).parents[1] / "rig/engines.txt").read_text().split()
    assert {line.rpartition("@")[2] for line in pinned} == {
        one.tested for one in ENGINES.values() if one.tested
    }
