"""Bring each language's catalogue up to date with the English, and compile it.

Then fill in each empty `msgstr` in clikae/text/translations/*.po, and run this again.
"""

import ast
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

from clikae.board.actions import GROUPS
from clikae.model import dates
from clikae.text import catalogue, language
from clikae.text.catalogue.plurals import PLURALS

SOURCE = Path(__file__).parents[1] / "clikae"
FOLDER = SOURCE / "text/translations"

# What is translated: every phrase, and the messages of these areas, of these files, and by code.
AREAS = ("board", "setup")
FILES = """board/**/*.py cli/setup_accounts.py cli/login.py cli/prompts.py cli/limit_questions.py
    cli/carrying.py cli/choosing.py ops/fuel.py relay/resume_choices.py sessions/clean.py""".split()
# Of these files the questions and notices are translated, but not the errors.
FILES_WITHOUT_ERRORS = """
    cli/host_carry.py cli/launch.py cli/moving.py cli/next_action.py cli/plain.py cli/resume.py
    cli/to.py failover/at_limit.py failover/failover.py failover/supervisor.py hosts/departing.py
    hosts/places.py launch/plan.py launch/prelaunch.py ops/carry.py ops/starting_tank.py
    relay/brief_delivery.py relay/carry.py relay/copy_session.py relay/route.py
""".split()
CODES = """
    why_reserve why_no_reserve why_default why_first_back why_best why_only why_used why_bound
    why_holder why_pinned ignoring_variables may_cost_money on_extra_usage billed_by_token
    tank_state session_hit_limit first_to_come_back none_can_take_over waiting_until
    waiting_for_tank waking go_back_into_it autonomy_now_safe autonomy_set autonomy_ask
    autonomy_safe autonomy_full terms_notice to_other_vendor carried_whole carried_as_brief
    imported moved_in_place will_move_in_place still_open resuming how_resume how_brief how_import
    how_fresh sends_again brief_sends brief_sends_instead brief_would_send no_reserve
    tank_is_back_at it_is_back_at not_installed did_you_mean nothing_changed ask_plainly
    language_set language_overruled estimated_cost no_changes deleted_in deleted_any_time
    bound_elsewhere outside_binding solo_source offer_own_server change_own_server asked_by_model
    asked_inside_engine would_carry would_run_experiment would_read would_work_in_worktree
    would_work_in_place goes_to_other_vendor would_cross_binding would_check would_pass_arguments
""".split()
NOUNS = ("session", "tank", "step", "file", "item", "damaged line")


def _first_arguments(path, functions):
    for node in ast.walk(ast.parse(path.read_text())):
        is_wanted = isinstance(node, ast.Call) and ast.unparse(node.func) in functions
        if is_wanted and isinstance(node.args[0], ast.Constant):
            yield node.args[0].value


def _templates():
    """Each English text, with where it is from."""
    codes = [code for area in AREAS for code in catalogue.words_in(area)] + CODES
    for path in sorted(path for pattern in FILES for path in SOURCE.glob(pattern)):
        codes += _first_arguments(path, ("Message", "CodedError"))
    for name in FILES_WITHOUT_ERRORS:
        codes += _first_arguments(SOURCE / name, ("Message",))
    for code in codes:
        words = catalogue.look_up(code)
        yield from ((text, code) for text in ([words] if isinstance(words, str) else words))
    for path in sorted(SOURCE.rglob("*.py")):
        place = str(path.relative_to(SOURCE))
        yield from ((text, place) for text in _first_arguments(path, ("Phrase",)))
    for title, actions in GROUPS:
        yield title, "a heading in the list of keys"
        for action in actions:
            yield action.summary, f"a key's help, under {title}"
            yield action.footer, f"the footer's word for: {action.summary}"
    yield from ((name, "a date") for name in (*dates.WEEKDAYS, *dates.MONTHS))
    for noun in NOUNS:
        yield from ((f"{{count}} {word}", "a count") for word in (noun, PLURALS[noun]))


def english():
    """By text, where each is used."""
    found = {}
    for text, place in _templates():
        if text:
            found.setdefault(str(text), {})[place] = None
    return found


def read(code):
    path = FOLDER / f"{code}.po"
    if not path.exists():
        return {}
    with path.open("rb") as file:
        return {message.id: message.string for message in pofile.read_po(file) if message.id}


def write(code, wanted):
    known = read(code)
    header = f"# clikae in {code}. The translations are machine-made."
    messages = Catalog(fuzzy=False)
    for text, places in wanted.items():
        messages.add(text, known.get(text, ""), auto_comments=["; ".join(list(places)[:3])])
        messages[text].flags.clear()
    with (FOLDER / f"{code}.po").open("wb") as file:
        # Babel's own header has the time in it, which would change every file at every run.
        lines = ('msgid ""', 'msgstr "Content-Type: text/plain; charset=utf-8\\n"')
        file.write("\n".join((header, *lines, "", "")).encode())
        pofile.write_po(file, messages, width=0, omit_header=True)
    with (FOLDER / f"{code}.mo").open("wb") as file:
        mofile.write_mo(file, messages)
    return sum(not known.get(text) for text in wanted)


if __name__ == "__main__":
    wanted = english()
    for code in language.NAMES:
        if code != language.ENGLISH and (missing := write(code, wanted)):
            print(f"{code}: {missing} to translate")
