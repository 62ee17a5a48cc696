"""The words of every error and notice, by code.

A notice is one sentence. An error is its cause and its next step, or its cause alone. `{name}`
stands for a parameter. An error's code is offered to programs, so a released one is never renamed.
"""

Words = dict[str, str | tuple[str, str]]

# They are searched in this order. A launch cannot afford to load them all, so its own come first.
AREAS = (
    "launch",
    "agents",
    "board",
    "carry",
    "commands",
    "doctor",
    "engines",
    "failover",
    "fuel",
    "hosts",
    "jobs",
    "lab",
    "lab_files",
    "lab_import",
    "own_server",
    "queue",
    "sessions",
    "setup",
    "sharing",
    "store",
    "system",
    "tanks",
    "usage",
)
_loaded: Words = {}


def words_in(area: str) -> Words:
    words: Words = __import__(f"{__name__}.{area}", fromlist=["WORDS"]).WORDS
    return words


def look_up(code: str) -> str | tuple[str, str]:
    for area in AREAS:
        if code in _loaded:
            break
        _loaded.update(words_in(area))
    return _loaded[code]
