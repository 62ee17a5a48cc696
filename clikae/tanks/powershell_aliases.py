"""A tank's alias in PowerShell. Its aliases cannot set a variable, so this is a function."""

from __future__ import annotations

import re
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.system import shellrc
from clikae.system.changes import Changes
from clikae.system.shell_quoting import literal
from clikae.system.shellrc import Block
from clikae.text.errors import CodedError

_FUNCTION = """function {name} {{
    $before = @{{}}
    $wanted = @{{ {variables} }}
    try {{
        foreach ($key in $wanted.Keys) {{
            $before[$key] = [Environment]::GetEnvironmentVariable($key)
            Set-Item "Env:$key" $wanted[$key]
        }}
        # Quoted again, or PowerShell would expand * and ~ in them.
        $words = $args | ForEach-Object {{
            "'" + ($_ -join ',' -replace '[''\\u2018-\\u201b]', '$0$0') + "'"
        }}
        $pipe = if ($MyInvocation.ExpectingInput) {{ $piped = @($input); '$piped |' }}
        . ([scriptblock]::Create("$pipe " + {command} + " $words"))
    }} finally {{
        foreach ($key in $before.Keys) {{ Set-Item "Env:$key" $before[$key] }}
    }}
}}
"""
_NAME = re.compile(r"(?im)^[ \t]*function[ \t]+([^\s{(]+)")


def put(
    changes: Changes, tank: Tank, label: str, name: str | None, usual_name: str
) -> tuple[str, Path]:
    """Write the function afresh, and return its name and its file. It keeps a name that it has."""
    path = shellrc.powershell_profile()
    text = changes.text(path) or ""
    block = _block(changes, label)
    name = name or (block and name_in(block)) or usual_name
    for other in _NAME.finditer(text):
        if other[1].lower() == name.lower() and not (
            block and block.start <= other.start() < block.end
        ):
            where = f"{place(path)}:{shellrc.line_at(text, other.start(1))}"
            raise CodedError("alias_name_taken", name=name, where=where)
    if name == tank.engine:  # the function would call itself
        raise CodedError("bad_alias_name", name=name)
    changes.put(path, shellrc.with_block(path, text, label, _function(tank, name)), backup=True)
    return name, path


def follow(
    changes: Changes, old_label: str, new_label: str, new: Tank, names: dict[str, str]
) -> None:
    """Point a function at its tank's new name. `names` has the function's own new name, if any."""
    block = _block(changes, old_label)
    if block:
        path = shellrc.powershell_profile()
        text = changes.text(path) or ""
        name = name_in(block) or next(iter(names))
        renewed = shellrc.block(new_label, _function(new, names.get(name, name)))
        changes.put(path, text[: block.start] + renewed + text[block.end :], backup=True)


def drop(changes: Changes, label: str) -> None:
    block = _block(changes, label)
    if block:
        path = shellrc.powershell_profile()
        changes.put(path, shellrc.without(changes.text(path) or "", block, ""), backup=True)


def name_in(block: Block) -> str | None:
    found = _NAME.search(block.body)
    return found[1] if found else None


def _block(changes: Changes, label: str) -> Block | None:
    path = shellrc.powershell_profile()
    text = changes.text(path) or ""
    if f"clikae:{label} " not in text:
        return None
    return next((block for block in shellrc.blocks(path, text) if block.label == label), None)


def _function(tank: Tank, name: str) -> str:
    engine = ENGINES[tank.engine]
    arguments = [literal("pwsh", word) for word in engine.arguments_for(tank)]
    variables = [
        f"{variable} = {'$null' if value is None else literal('pwsh', value)}"
        for variable, value in engine.pin_for(tank).items()
    ]
    return _FUNCTION.format(
        name=name,
        variables="; ".join(variables),
        command=literal("pwsh", " ".join([engine.name, *arguments])),
    )
