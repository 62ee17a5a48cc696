"""Task files. Their jobs are added from inside an engine, so that none of them starts."""

import pytest

from tests.harness import write

TASKS = '''\
[defaults]
engine = "claude"
check = "true"
retries = 2
timeout = 1.5

[[job]]
name = "Second"
prompt = """
Two
lines."""
after = ["first"]
at = 2030-01-02T03:00:00Z

[[job]]
name = "first"
prompt = "Étude"
cwd = "project"
retries = 0
tank = "b"
args = ["--model", "haiku"]
'''
SAVED = {
    "plain": TASKS,
    "mark and CRLF": "\ufeff" + TASKS.replace("\n", "\r\n"),
    "CR": TASKS.replace("\n", "\r"),
    "spaced": "\n\n"
    + TASKS.replace('"claude"', '" Claude "').replace('["first"]', '"FIRST "').rstrip(),
}


@pytest.fixture(autouse=True)
def _nothing_starts(queue, monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "some-thread")


def add(clikae, text, *flags):
    return clikae("jobs", "add", "--file", write(clikae.home / "t.toml", text), *flags, check=False)


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_it_reads_the_same_however_it_was_saved(clikae, queue, text):
    assert [job["name"] for job in add(clikae, text, "--json").json] == ["Second", "first"]
    second, first = queue.get(1), queue.get(2)
    assert (second["prompt"], second["after"], second["retries"]) == ("Two\nlines.", [2], 2)
    assert (second["at"], second["timeout"]) == ("2030-01-02T03:00:00Z", 1.5)
    assert (first["prompt"], first["retries"], first["tank"]) == ("Étude", 0, "b")
    assert (first["cwd"], first["args"]) == (str(clikae.project), ["--model", "haiku"])


def test_a_flag_beats_the_defaults_and_a_jobs_own_key_beats_the_flag(clikae, queue):
    add(clikae, TASKS, "--retries", 5)
    assert [queue.get(job)["retries"] for job in (1, 2)] == [5, 0]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("", ["prompt"]),
        ('prompt = " "', ["key prompt", "empty"]),
        ('prompt = "x"\nchek = "y"', ["chek", "check"]),
        ('prompt = "x"\nretries = "2"', ["retries", "whole number"]),
        ('prompt = "x"\ncheck = "y"\nretries = -1', ["key retries"]),
        ('prompt = "x"\ntimeout = nan', ["key timeout"]),
        ('prompt = "x"\nworktree = true', ["key worktree", "git"]),
        ('prompt = "x"\nengine = ["claude", 3]', ["engine"]),
        ('prompt = "x"\nengine = "gh"', ["key engine"]),
        ('prompt = "x"\ntank = "nobody"', ["key tank", "nobody"]),
        ('prompt = "x"\nat = "soon"', ["key at", "soon"]),
        ('prompt = "x"\nafter = "nobody"', ["key after", "nobody"]),
        ('prompt = "x"\nafter = "bad"', ["key after", "bad → bad"]),
        ('prompt = "x"\nargs = "--model x"', ["args", "list"]),
        ('prompt = "x"\ntank = "a"\nargs = ["\\u0000"]', ["key args", "NUL"]),
    ],
)
def test_a_mistake_names_the_job_and_the_key_and_queues_nothing(clikae, lines, words):
    text = f'[[job]]\nname = "good"\nprompt = "x"\n[[job]]\nname = "bad"\n{lines}\n'
    add(clikae, text).refuses("job 2 (bad) of t.toml", *words)
    assert clikae("jobs", "--json").json == []


def jobs(*afters):
    return "".join(
        f'[[job]]\nname = "{name}"\nprompt = "x"\nafter = {after}\n' for name, after in afters
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (jobs(("a", ["c"]), ("b", ["a"]), ("c", ["b"])), ["a → c → b → a"]),
        (jobs(("a", []), ("A", [])), ["job 2", "called A too"]),
        (jobs(*((f"n{n}", []) for n in range(1001))), ["At most 1000"]),
        ("", ["no jobs"]),
        ("[job]\nprompt = 'x'", ["[[job]]"]),
        ("[[jobs]]\nprompt = 'x'", ["jobs", "job"]),
        ("[defaults]\nname = 'x'", ["[defaults]", "name"]),
        ("prompt = ", ["t.toml", "TOML"]),
        (TASKS.encode("utf-16"), ["Save it as UTF-8"]),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_used_is_refused(clikae, text, words):
    add(clikae, text).refuses(*words)
    assert clikae("jobs", "--json").json == []
