"""The words of every error and notice, by code.

A notice is one sentence. An error is its cause and its next step, or its cause alone. `{name}`
stands for a parameter. An error's code is offered to programs, so a released one is never renamed.
"""

from clikae.text.catalogue import (
    agents,
    board,
    carry,
    commands,
    doctor,
    engines,
    failover,
    fuel,
    jobs,
    lab,
    launch,
    sessions,
    sharing,
    store,
    system,
    tanks,
)

AREAS = (
    agents,
    board,
    carry,
    commands,
    doctor,
    engines,
    failover,
    fuel,
    jobs,
    lab,
    launch,
    sessions,
    sharing,
    store,
    system,
    tanks,
)
CATALOGUE = {code: words for area in AREAS for code, words in area.WORDS.items()}
