import re
from pathlib import Path

import pytest

from clikae.cli.verbs import VERBS, load
from scripts import reference

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("path", reference.PAGES, ids=lambda path: path.name)
def test_what_comes_from_the_code_is_current(path):
    assert path.read_text() == reference.PAGES[path](), "run scripts/reference.py"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme
    ] == []


def test_each_expectation_names_a_test_that_exists():
    tests = "".join(path.read_text() for path in ROOT.glob("tests/**/test_*.py"))
    for entry in (ROOT / "docs/expectations.md").read_text().split("\n- ")[1:]:
        names = re.findall(r"<!-- (test_\w+) -->", entry)
        assert names, entry
        assert all(f"def {name}(" in tests for name in names), entry


def test_every_command_in_the_docs_has_those_flags():
    flags = {}
    for word, verb in VERBS.items():
        inner = reference.commands_of(word, load(verb))
        flags[word] = " ".join(reference.help_of(*one) for one in inner)
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for word, rest in re.findall(r"(?m)(?:^|`)clikae ([a-z-]+) ([^`#\n]*)", page.read_text()):
            for flag in (
                re.findall(r"(?<![\w-])--[a-z-]+", rest.partition(" -- ")[0])
                if word in flags
                else ()
            ):
                assert flag in (*re.findall(r"--[a-z-]+", flags[word]), "--help"), (
                    f"{page.name}: {word} {flag}"
                )


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for file, _, anchor in re.findall(r"\]\(([\w./-]*)(#([\w-]+))?\)", page.read_text()):
            text = (page.parent / (file or page.name)).read_text()
            headings = [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-")
                for one in re.findall(r"^#+ (.*)", text, re.M)
            ]
            assert not anchor or anchor in headings, f"{page.name}: {file}#{anchor}"
