import json
import re
import string

import pytest

from clikae.text import language
from clikae.text.errors import CodedError, as_notice
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined
from scripts import translations
from tests.harness import write

OTHERS = [code for code in language.NAMES if code != language.ENGLISH]


@pytest.fixture(scope="module")
def english():
    return translations.english()


def fixed_parts(text):
    """What a translation must keep: placeholders, commands, and the keys that answer."""
    fields = {(name, form) for _, name, form, _ in string.Formatter().parse(text) if name}
    return fields, sorted(re.findall(r"`.*?`|\[[a-zA-Z/]+\]", text))


@pytest.mark.parametrize("code", OTHERS)
def test_each_catalogue_is_complete_and_keeps_its_placeholders(english, code):
    known = translations.read(code)
    assert set(known) == set(english), "run scripts/translations.py"
    assert [text for text in english if not known[text]] == []
    assert [text for text in english if fixed_parts(text) != fixed_parts(known[text])] == []
    assert [text for text in known.values() if not text.replace("\u3000", "").isprintable()] == []
    compiled = language._catalogue(code)
    assert {text: compiled.gettext(text) for text in known} == known, "run scripts/translations.py"


@pytest.mark.parametrize(
    ("variables", "saved", "expected"),
    [
        ({}, None, "en-US"),
        ({"LANG": "de_AT.UTF-8"}, None, "de-DE"),
        ({"LANG": "de_DE.UTF-8", "LC_ALL": "C"}, None, "en-US"),
        ({"LANG": "de_DE.UTF-8", "LC_ALL": "pt_PT@euro"}, "\n", "pt-BR"),
        ({"LC_ALL": "fr_FR"}, "\ufeff KO-kr \r\n", "ko-KR"),
        ({"CLIKAE_LANG": "ja"}, "ko-KR\n", "ja-JP"),
        ({"CLIKAE_LANG": "it"}, "ko-KR\n", "en-US"),
        *(({"LANG": name}, None, "zh-Hans") for name in ("zh_CN.UTF-8", "zh_SG", "zh-Hans-HK")),
        *(({"LANG": name}, None, "zh-TW") for name in ("zh", "zh_HK.UTF-8", "zh-Hant-CN")),
    ],
)
def test_which_language_is_used(clikae, monkeypatch, variables, saved, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    if saved:
        write(clikae.store / "lang", saved)
    assert clikae("lang").out.split()[0] == expected


def test_lang_saves_the_bash_tools_code(clikae, monkeypatch):
    clikae("lang", "DE")
    clikae("lang", "klingon", check=False).refuses("'klingon'", "zh-Hans")
    assert (clikae.store / "lang").read_text() == "de-DE\n"
    monkeypatch.setenv("CLIKAE_LANG", "ja")
    assert "CLIKAE_LANG is set" in clikae("lang", "fr").err


def test_only_phrases_are_translated_and_an_english_sentence_stays_whole():
    language.use("ja-JP")
    tanks = translations.read("ja-JP")["Tanks"]
    assert (
        language.translated(joined(": ", (Phrase("Tanks"), "Tanks {0}"))) == f"{tanks}: Tanks {{0}}"
    )
    untranslated = CodedError("no_such_file", path=Phrase("Tanks"))
    assert language.translated(as_notice(untranslated)) == str(untranslated)
    nested = Message("theme_not_saved", error=CodedError("key_needs_tank"))
    assert not re.search("[a-z]", language.translated(nested))


def test_pipes_and_json_are_the_same_in_every_language(clikae, clock):
    clikae.session(clikae.claude("a")).limit()
    clikae.claude("b")
    lines = (
        "home",
        "fuel",
        "fuel --why",
        "fuel --json",
        "sessions",
        "setup -n",
        "to nowhere --json",
    )

    def printed():
        return [clikae(*line.split(), check=False) for line in lines]

    printed()  # it shows the notices that come only once
    in_english = printed()
    clikae("lang", "ja")
    assert language.current() == "ja-JP"
    assert printed() == in_english


def test_a_terminal_gets_the_language_and_its_json_does_not(clikae, terminal, monkeypatch):
    clikae.stand_in("claude")
    clikae.session(clikae.claude("a")).limit()
    clikae.claude("b")
    german = translations.read("de-DE")
    monkeypatch.setenv("CLIKAE_LANG", "de")
    shell = terminal(size=(160, 150))
    shell.run("clikae setup --dry-run; clikae fuel --json; echo end-$?")
    shell.wait_for(german["Your logins"], german["Move work by itself at a limit?"], "end-0")
    assert json.dumps(clikae.fuel()["claude/b"]["why"]) in shell.screen
    shell.run("clear; clikae to b")
    shell.wait_for(german[Message("ask_carry_or_fresh").template])
    shell.run("y")
    shell.wait_for(german[Message("terms_notice").template][:40])


def test_a_listing_is_wholly_in_english(clikae, terminal, monkeypatch):
    clikae.claude("a")
    clikae.figures("claude/a", five_hours=10, week=20)
    monkeypatch.setenv("CLIKAE_LANG", "de")
    shell = terminal(size=(160, 40))
    shell.run("clikae fuel; clikae fuel --why")
    shell.wait_for("just now", "80% of its week")
