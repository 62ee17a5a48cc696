"""The catalogue and the code that uses it must agree, since a wrong code fails only when it is
shown.
"""

import ast
import re
import string
from pathlib import Path

import clikae
from clikae.text import catalogue
from clikae.text.catalogue import AREAS, words_in
from clikae.text.catalogue.plurals import PLURALS

CATALOGUE = {code: words for area in AREAS for code, words in words_in(area).items()}
SOURCE = Path(clikae.__file__).parent
TREES = {
    str(path.relative_to(SOURCE)): ast.parse(path.read_text())
    for path in SOURCE.rglob("*.py")
    if "catalogue" not in path.parts
}
CODED = {
    "Message",
    "CodedError",
    "NoKeychainError",
    "LoginTooLongError",
    "CannotImportHereError",
    "SameMachineError",
}


def calls():
    for file, tree in TREES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call):
                yield f"{file}:{node.lineno}", ast.unparse(node.func), node


def uses():
    """Each place that names a code, with the code and the call."""
    for place, function, call in calls():
        is_coded = function in CODED or function == "super().__init__"
        if is_coded and call.args and isinstance(call.args[0], ast.Constant):
            yield place, call.args[0].value, call


def placeholders(*templates):
    fields = (field for text in templates for _, field, _, _ in string.Formatter().parse(text))
    return set(filter(None, fields))


def templates_of(code):
    words = CATALOGUE[code]
    return (words,) if isinstance(words, str) else words


def test_each_use_gives_just_the_parameters_that_its_words_take():
    wrong = []
    for place, code, call in uses():
        given = {keyword.arg for keyword in call.keywords} - {"next_step", "exit_code"}
        if code not in CATALOGUE:
            wrong.append(f"{place}: no words for {code}({', '.join(given)})")
            continue
        cause, *_ = templates = templates_of(code)
        always_has_own_step = ast.unparse(call.func) == "Message"
        needed = placeholders(cause) if always_has_own_step else placeholders(*templates)
        if not needed <= given <= placeholders(*templates):
            wrong.append(f"{place}: {code} takes {sorted(needed)}, and is given {sorted(given)}")
    assert wrong == []


def test_every_code_is_used_and_is_in_one_area():
    assert sorted(set(CATALOGUE) - {code for _, code, _ in uses()}) == []
    assert sum(len(words_in(area)) for area in AREAS) == len(CATALOGUE)


def test_no_error_is_made_without_a_code():
    places = [place for place, function, _ in calls() if function == "ClikaeError"]
    assert [place for place in places if not place.startswith("text/errors.py")] == []


def test_no_notice_is_worded_outside_the_catalogue():
    def is_a_sentence(node):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        texts = [part.value for part in parts if isinstance(part, ast.Constant)]
        return any(re.search("[a-z] [a-z]", str(text)) for text in texts)

    speaks = re.compile(r"\b(warn|done|fail|note|notify|confirm|ask|(notes|warnings).append)$")
    places = [
        place
        for place, function, call in calls()
        if speaks.search(function) and any(map(is_a_sentence, call.args))
    ]
    assert places == []


def test_every_counted_noun_has_a_plural():
    nouns = {
        call.args[1].value
        for _, function, call in calls()
        if function in ("count", "formatting.count") and len(call.args) == 2
        if isinstance(call.args[1], ast.Constant)
    }
    # What a conversation leaves out is counted by its noun too.
    nouns |= {
        node.slice.value
        for tree in TREES.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
        if ast.unparse(node.value).endswith("left_out") and isinstance(node.slice.value, str)
    }
    assert len(nouns) > 5
    assert sorted(nouns - set(PLURALS)) == []


def test_no_cause_has_the_full_stop_that_an_error_adds():
    entries = [words for area in catalogue.AREAS for words in catalogue.words_in(area).values()]
    assert [words for words in entries if isinstance(words, tuple) and words[0].endswith(".")] == []
