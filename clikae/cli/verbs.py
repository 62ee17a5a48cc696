"""The table of verbs. A verb's module is imported only when it is asked for."""

from keyword import iskeyword
from typing import Any, Literal, NamedTuple

from clikae.text.errors import ClikaeError, CodedError, with_guess, with_next_step
from clikae.text.message import Message


class Verb(NamedTuple):
    """One command: its module in `cli`, its line in the help, and how its words are read."""

    name: str
    module: str
    summary: str
    aliases: tuple[str, ...] = ()
    # What its first arguments name: for completion, and for splitting ENGINE/TANK.
    takes: Literal["engine", "tank", "new tank", "target", "session", "verb", "shell", ""] = ""
    passes_on: bool = False  # whether the words after `--` are the engine's
    fast: bool = False  # a plain function of its words, which does without click
    is_new: bool = False  # added after the first release, so a tank may already have its name


TMUX_FLAGS = {"--tmux": True, "--no-tmux": False}
LAUNCH_FLAGS = (*TMUX_FLAGS, "--ephemeral")
_SUBCOMMAND_THAT_PASSES_ON = {"agent": "start", "jobs": "add"}
EVERY_DAY = "Every day"
SECTIONS = {
    EVERY_DAY: (
        Verb(
            "setup",
            "setup",
            "Set clikae up: accounts, plain `claude`, and moves at a limit",
            is_new=True,
        ),
        Verb(
            "login",
            "login",
            "Add an account, or sign in again",
            takes="tank",
            passes_on=True,
            is_new=True,
        ),
        Verb("home", "home", "Open the board, as plain `clikae` does", ("dashboard",), fast=True),
        Verb("fuel", "fuel", "Show how much quota each tank has", takes="target"),
        Verb(
            "usage",
            "usage",
            "Show where the tokens went: by day, tank, project or session",
            is_new=True,
        ),
        Verb("use", "use", "Set the tank that plain `claude` starts on", takes="tank", is_new=True),
        Verb(
            "to",
            "to",
            "Carry this conversation to another tank",
            ("continue",),
            takes="target",
            passes_on=True,
        ),
        Verb("ps", "ps", "List the live sessions, and what each is doing", is_new=True),
        Verb("sessions", "sessions", "List this directory's sessions, or search them all"),
        Verb("resume", "resume", "Go back into a session", takes="session", passes_on=True),
    ),
    "At a limit": (
        Verb("auto", "auto", "Show or set whether work moves by itself"),
        Verb("wake", "wake", "Go on when the limit resets", takes="tank"),
        Verb("watch", "watch", "Move or wake a session that clikae did not start", takes="tank"),
        Verb(
            "relay",
            "to",
            "The older form of `to`, between two tanks of one engine",
            takes="tank",
            passes_on=True,
        ),
        Verb(
            "handoff",
            "handoff",
            "Print or save a brief of this conversation",
            takes="tank",
            passes_on=True,
        ),
    ),
    "Headless": (
        Verb(
            "burn",
            "burn",
            "Run a prompt to its end, on the next tank if need be",
            takes="tank",
            passes_on=True,
        ),
        Verb(
            "jobs",
            "jobs",
            "Queue many prompts, to run on whichever tanks have fuel",
            passes_on=True,
            is_new=True,
        ),
        Verb("conduct", "conduct", "Ask several tanks one question at once, read-only"),
    ),
    "Agents": (
        Verb("agent", "agent", "Drive a live session from a script", passes_on=True),
        Verb("mail", "mail", "Send and read mail between agents"),
    ),
    "Sessions": (
        Verb("show", "show", "Print a session's steps", takes="session"),
        Verb(
            "mark",
            "mark",
            "Give a session a title of your own, or pin it",
            takes="session",
            is_new=True,
        ),
        Verb("clean", "clean", "Move redundant, old and big sessions to the trash"),
    ),
    "The lab": (
        Verb(
            "branch",
            "branch",
            "Make a new session of another's first steps, patched",
            takes="session",
        ),
        Verb(
            "replay",
            "replay",
            "Let the engine go on from a step, in a scratch copy",
            takes="session",
            passes_on=True,
        ),
        Verb(
            "bisect",
            "bisect",
            "Find the step after which a check first fails",
            takes="session",
            is_new=True,
        ),
        Verb("diff", "diff", "Compare two sessions", takes="session"),
        Verb("experiment", "experiment", "Replay many times over, and compare pass rates"),
        Verb(
            "export",
            "export",
            "Write a session as Markdown, JSON or HTML, to share",
            takes="session",
        ),
        Verb("import", "import_file", "Make a session of an export or a trace", is_new=True),
    ),
    "Tanks": (
        Verb("init", "init", "Make a tank", takes="new tank"),
        Verb("tanks", "tanks", "List the tanks", ("list", "ls")),
        Verb("solo", "solo", "Take a tank out of the fleet, or put it back", takes="tank"),
        Verb("rename", "rename", "Rename a tank, with all that belongs to it", takes="tank"),
        Verb("remove", "remove", "Move a tank to the trash", ("rm",), takes="tank"),
        Verb("migrate", "migrate", "Turn hand-written aliases into tanks", takes="engine"),
        Verb("hosts", "hosts", "Check that your other machines answer", is_new=True),
        Verb("doctor", "doctor", "Check the set-up, and say how to mend it"),
    ),
    "One set-up": (
        Verb("memory", "memory", "Let tanks of any engines share one memory"),
        Verb("mcp", "mcp", "Share MCP servers across engines"),
        Verb("share", "share", "Share instructions, skills or settings, or show who has what"),
        Verb("unshare", "share", "Stop sharing one of those"),
        Verb("git-id", "identity", "Show or set a tank's git author", takes="tank"),
        Verb("bind", "identity", "Tie a directory to a tank", takes="tank"),
    ),
    "Shells and scripts": (
        Verb(
            "shell-init",
            "shell_init",
            "Print the functions that send plain `claude` through clikae",
            takes="shell",
            fast=True,
            is_new=True,
        ),
        Verb(
            "run",
            "launch",
            "Run an engine on a tank, passing on every further word",
            takes="tank",
            fast=True,
        ),
        Verb("env", "env", "Print the variables that pin a shell to a tank", takes="tank"),
        Verb("alias", "shortcuts", "Add a shell alias for a tank", takes="tank"),
        Verb(
            "app", "shortcuts", "Make a desktop launcher for a tank, or for the board", takes="tank"
        ),
        Verb(
            "completion",
            "completion",
            "Print the completion script for a shell",
            takes="shell",
            fast=True,
        ),
        Verb("status", "status", "Show which tanks this shell points at", takes="engine"),
        Verb(
            "statusline",
            "statusline",
            "Print one short line for a prompt or a tmux bar",
            takes="tank",
            fast=True,
        ),
    ),
    "About clikae": (
        Verb("demo", "demo", "Open the board on a made-up fleet"),
        Verb("adapters", "about", "List the engines"),
        Verb("info", "about", "Show paths and counts"),
        Verb("lang", "about", "Show or set the language"),
        Verb("version", "about", "Print the version", ("-v", "--version")),
        Verb("help", "help", "Show this, or one command's help", ("-h", "--help"), takes="verb"),
    ),
}
VERBS = {
    word: verb
    for verbs in SECTIONS.values()
    for verb in verbs
    for word in (verb.name, *verb.aliases)
}

# The commands that open the board, or set up, start or carry something. The others stay wholly in
# English, since a table that is half translated is harder to read.
TRANSLATED = set(
    "auto bisect clean demo handoff home login relay resume run setup to wake watch".split()
)

# Words that people try, and the command that does what they are after.
GUESSES = {
    **dict.fromkeys(("add", "new", "create", "signin", "auth"), "login ENGINE TANK"),
    **dict.fromkeys(("switch", "select", "choose"), "use ENGINE TANK"),
    **dict.fromkeys(("search", "find", "grep", "history"), "sessions WORDS"),
    **dict.fromkeys(("quota", "limits"), "fuel"),
    **dict.fromkeys(("stats", "cost", "costs", "tokens", "spend"), "usage"),
    "board": "home",
    "pin": "mark ID --pin",
    "unpin": "mark ID --unpin",
    **dict.fromkeys(("move", "carry"), "to"),
    **dict.fromkeys(("accounts", "profiles"), "tanks"),
    **dict.fromkeys(("install", "configure"), "setup"),
    **dict.fromkeys(("live", "running", "top"), "ps"),
    **dict.fromkeys(("job", "queue", "tasks"), "jobs"),
    "delete": "remove ENGINE TANK",
    "uninstall": "setup --undo",
    "whoami": "status",
}


def no_such_verb(word: str) -> ClikaeError:
    """The error for a word that is no command, with the one that it probably means."""
    error = CodedError("unknown_command", command=word[:80])
    command = GUESSES.get(word.lower())
    if command is None:
        return with_guess(error, word, VERBS)
    return with_next_step(error, Message("try_this_command", command=command))


def load(verb: Verb) -> Any:
    module = __import__(f"clikae.cli.{verb.module}", fromlist=["*"])
    name = verb.name.replace("-", "_")
    return getattr(module, f"{name}_" if iskeyword(name) else name)


def split_at_dashes(words: list[str]) -> tuple[list[str], list[str]]:
    at = words.index("--") if "--" in words else len(words)
    return words[:at], words[at + 1 :]


def run_verb(word: str, words: list[str]) -> None:
    if word == "resume" and words[:1] == ["cleanup"]:  # the older name
        word = "clean"
        words = words[1:]
    verb = VERBS[word]
    if (
        verb.takes in ("tank", "new tank")
        and words
        and "/" in words[0]
        and words[0][0] not in "-/.~"
    ):
        words = [*words[0].split("/", 1), *words[1:]]  # ENGINE/TANK, as every listing spells it
    if verb.fast:
        load(verb)(words)
        return
    from clikae.cli.parsing import invoke

    engine_args: list[str] = []
    subcommand = _SUBCOMMAND_THAT_PASSES_ON.get(verb.name)
    if verb.passes_on and (subcommand is None or words[:1] == [subcommand]):
        words, engine_args = split_at_dashes(words)
    invoke(load(verb), verb.name, words, engine_args)
