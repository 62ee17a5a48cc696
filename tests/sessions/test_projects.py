"""A project is a repository with its subfolders and worktrees."""

import shutil

import pytest

import clikae as api
from tests.harness import git, repository


@pytest.fixture
def shop(clikae):
    shop = repository(clikae.home / "shop", clikae.root / "far/fix")
    for folder in ("src", "docs"):
        (shop / folder).mkdir()
    tank = clikae.claude("a")
    clikae.claude("b")
    places = {
        "top": shop,
        "docs": shop / "docs",
        "vendored": repository(shop / "vendor/lib"),
        "neighbour": repository(clikae.home / "shop2"),
    }
    for age, (title, cwd) in enumerate(places.items()):
        clikae.session(tank, title, cwd=cwd, at=1_790_000_000 - 100 * age)
    return shop


def titles(clikae, *flags):
    return [row["title"] for row in clikae("sessions", "--json", *flags).json]


@pytest.mark.parametrize("where", ["home/shop/src", "far/fix"])
def test_a_directory_with_no_sessions_uses_its_projects(clikae, shop, monkeypatch, where):
    monkeypatch.chdir(clikae.root / where)
    assert titles(clikae) == ["top", "docs"]
    assert titles(clikae, "--here") == []
    listing = clikae("sessions")
    assert "its project's" in listing.err
    assert "~/shop/docs" in listing.out
    assert "top" in clikae().out
    assert 'Carried "top"' in clikae("to", "--no-launch").out


def test_a_directorys_own_sessions_come_alone_unless_the_project_is_asked_for(
    clikae, shop, monkeypatch
):
    clikae.session(clikae.tank("claude/a"), "fix", cwd=clikae.root / "far/fix")
    monkeypatch.chdir(shop / "docs")
    assert titles(clikae) == ["docs"]
    assert titles(clikae, "--project") == ["fix", "top", "docs"]
    assert titles(clikae, "--project", "top") == ["top"]
    assert [row["title"] for row in api.find_sessions(project=True)] == ["fix", "top", "docs"]
    clikae("sessions", "--project", "--all", check=False).refuses("--project", "--all")

    shutil.rmtree(clikae.root / "far/fix")
    assert titles(clikae, "--project") == ["fix", "top", "docs"]
    repository(clikae.root / "far/fix")
    assert titles(clikae, "--project") == ["top", "docs"]


def test_a_repository_of_the_whole_home_is_no_project(clikae, shop):
    git("init", cwd=clikae.home)
    clikae.session(clikae.tank("claude/a"), "dotfiles", cwd=clikae.home)
    assert titles(clikae) == titles(clikae, "--project") == []
