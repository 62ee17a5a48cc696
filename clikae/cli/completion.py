"""Tab completion. The scripts only pass the words on, and work in the bash 3.2 of macOS, which click's do not."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from clikae.adapters.registry import ENGINES, SPELLINGS
from clikae.cli import output
from clikae.cli.request import this_context
from clikae.cli.verbs import VERBS, Verb, load
from clikae.model.plain_text import shorten
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError

if TYPE_CHECKING:
    import click

Offers = dict[str, str]  # a word, and what it is

_MAX_SESSIONS = 100
_SCRIPTS = {
    "bash": r"""_clikae() {
  local word rest
  COMPREPLY=()
  while IFS=$'\t' read -r word rest; do
    [[ $word ]] && COMPREPLY+=("$(printf %q "$word")")
  done <<<"$(clikae completion --words "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)"
}
complete -o default -F _clikae clikae""",
    "zsh": r"""#compdef clikae
_clikae() {
  local -a offers=(${(f)"$(clikae completion --words "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  offers=("${(@)offers/$'\t'/:}")
  (( $#offers )) && _describe -V clikae offers || _files
}
if [[ $funcstack[1] == _clikae ]]; then
  _clikae
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
  compdef _clikae clikae
fi""",
    "fish": r"""function __clikae_offers
    set -l before (commandline -opc)
    set -l current (commandline -ct)
    set -l offers (clikae completion --words $before[2..] "$current" 2>/dev/null)
    set -q offers[1]; and printf '%s\n' $offers; or __fish_complete_path "$current"
end
complete -c clikae -f -k -a '(__clikae_offers)'""",
}


def completion(words: list[str]) -> None:
    """Usage: clikae completion bash|zsh|fish

    Print a script that completes commands, options, engines, tanks and session ids.
    Put one of these in your start-up file:

      eval "$(clikae completion bash)"
      eval "$(clikae completion zsh)"
      clikae completion fish | source
    """
    if words[:1] == ["--words"] and words[1:]:
        with suppress(ClikaeError):
            for word, meaning in _offers(words[1:-1], words[-1]).items():
                if word.startswith(words[-1]):
                    output.write(f"{word}\t{shorten(meaning, 60)}".rstrip())
    elif "-h" in words or "--help" in words:
        output.usage(completion)
    elif len(words) == 1 and words[0] in _SCRIPTS:
        output.verbatim(_SCRIPTS[words[0]])
    else:
        raise ClikaeError("completion needs one of bash, zsh and fish", "See `clikae help completion`.")


def _offers(before: list[str], current: str) -> Offers:
    if "--" in before:  # the rest is the engine's
        return {}
    if not before:
        return _verbs() | _targets(current)
    if before[0] not in VERBS:
        if current.startswith("-"):
            return dict.fromkeys(("--tmux", "--no-tmux", "--ephemeral"), "")
        return _tanks_of(before[0]) if len(before) == 1 else {}
    verb, operands, pending = VERBS[before[0]], list[str](), None
    options = _options(verb)
    for word in before[1:]:
        if pending is None and not word.startswith("-"):
            operands += word.split("/", 1)
        pending = options[word] if pending is None and word in options and not options[word].is_flag else None
    if pending:
        return _values(pending, current)
    if current.startswith("-"):
        return {name: option.help or "" for name, option in options.items() if name.startswith("--")}
    return _operands(verb, operands, current)


def _options(verb: Verb) -> dict[str, click.Option]:
    found = [] if verb.fast else [one for one in load(verb).params if one.param_type_name == "option"]
    return {name: one for one in found if not one.hidden for name in (*one.opts, *one.secondary_opts)}


def _values(option: click.Option, current: str) -> Offers:
    if option.name == "session_id":
        return _sessions(current)
    if "--engine" in option.opts:
        return _engines()
    if {"--leg", "--tank", "--to"} & {*option.opts}:
        return {tank.key: "" for tank in Fleet(this_context()).by_name}
    return dict.fromkeys(getattr(option.type, "choices", ()), "")


def _operands(verb: Verb, operands: list[str], current: str) -> Offers:
    if operands:
        return _tanks_of(operands[0]) if verb.takes in ("tank", "target") and len(operands) == 1 else {}
    match verb.takes:
        case "session":
            return _sessions(current)
        case "target":
            return _targets(current)
        case "verb":
            return _verbs()
        case "tank" if "/" in current:
            return _targets(current)
        case "engine" | "tank" | "new tank":
            return _engines()
    return dict.fromkeys(filter(None, verb.takes.split("|")), "")


def _verbs() -> Offers:
    return {verb.name: verb.summary for verb in VERBS.values()}


def _engines() -> Offers:
    return dict.fromkeys(ENGINES, "engine")


def _tanks_of(engine: str) -> Offers:
    return (
        {tank.name: tank.key for tank in Fleet(this_context()).of(SPELLINGS[engine].name)}
        if engine in SPELLINGS
        else {}
    )


def _targets(current: str) -> Offers:
    tanks = Fleet(this_context()).by_name
    if "/" in current:
        return {tank.key: "" for tank in tanks}
    names = [tank.name for tank in tanks]
    return {tank.name: tank.key for tank in tanks if names.count(tank.name) == 1} | _engines()


def _sessions(prefix: str) -> Offers:
    from clikae.sessions.index import Filter, Index

    found = Index(Fleet(this_context())).sessions(Filter(id_prefix=prefix.partition("@")[0]), _MAX_SESSIONS)
    return {one.reference: one.title for one in found}
