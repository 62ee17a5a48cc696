"""What holds for every engine."""

import inspect
import shutil
import sys
from pathlib import Path

import platformdirs
import pytest

import clikae as package
from clikae.adapters import abilities
from clikae.adapters.registry import ENGINES
from clikae.system.platforms import cache_folder
from tests.world import write

ABILITIES = {name: value for name, value in vars(abilities).items() if isinstance(value, abilities.Ability)}
REQUIRED = ("LOGIN", "FUEL", "SESSIONS", "COPIES", "HOUSEKEEPING", "SETUP")


@pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)
def test_each_ability_has_the_functions_of_its_protocol(engine):
    for name, ability in ABILITIES.items():
        protocol = getattr(abilities, abilities.__annotations__[name].removeprefix("Ability[").removesuffix("]"))
        module = ability.of(engine.name)
        assert module or not (engine.is_ai and name in REQUIRED)
        for function, wanted in vars(protocol).items() if module else ():
            if not function.startswith("_"):
                signature = inspect.signature(wanted)
                signature = signature.replace(parameters=list(signature.parameters.values())[1:])
                assert inspect.signature(getattr(module, function)) == signature, f"{module.__name__}.{function}"


@pytest.mark.parametrize(
    "engine", [engine for engine in ENGINES.values() if not engine.machine_wide], ids=lambda e: e.name
)
def test_each_engine_can_be_made_listed_and_launched(clikae, engine):
    clikae.stand_in(engine.name)
    assert clikae("init", engine.name, "x").code == 0
    assert [(row["cli"], row["profile"]) for row in clikae("tanks", "--json").json] == [(engine.name, "x")]
    seen = clikae.spawn("x").json
    assert engine.selector in [*seen["env"], *seen["argv"]]


def test_a_new_engine_takes_one_package_and_one_row(clikae, monkeypatch):
    copy = shutil.copytree(Path(package.__file__).parent, clikae.root / "source/clikae") / "adapters"
    for path in (copy / "grok").glob("*.py"):
        write(copy / "acme" / path.name, path.read_text().replace("grok", "acme").replace("GROK", "ACME"))
    table = (copy / "registry.py").read_text().replace("import agy,", "import acme, agy,")
    write(copy / "registry.py", table.replace("agy.ENGINE", "agy.ENGINE, acme.ENGINE"))
    monkeypatch.setenv("PYTHONPATH", str(clikae.root / "source"))
    clikae.stand_in("acme")
    clikae.grok_sample("tank-tui", into=clikae.tank("acme/a"))
    assert clikae.spawn("init", "acme", "b").code == 0
    assert clikae.spawn("acme", "b").json["env"]["ACME_HOME"] == str(clikae.tank("acme/b"))
    assert [row["account"] for row in clikae.spawn("fuel", "--json").json] == ["alice@example.com", None]
    [session] = clikae.spawn("sessions", "--all", "--json").json
    assert clikae.spawn("to", "b", "--session", session["id"], "--no-launch", "--json").json["to"] == "acme/b"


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
    pinned = (Path(__file__).parent / "rig/engines.txt").read_text().split()
    assert {line.rpartition("@")[2] for line in pinned} == {one.tested for one in ENGINES.values() if one.tested}
