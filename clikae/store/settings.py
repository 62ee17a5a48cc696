"""`config.toml`: the settings that the bash clikae has no file for."""

import json
import os
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from clikae.store.store import Store
from clikae.system import files, log
from clikae.text.errors import UnreadableError
from clikae.text.message import Message

T = TypeVar("T")

_MAX_PRICE = 10**6
_MAX_HOSTS = 32
_TOOLS_THAT_ASK = ("add_job", "ask_engine", "carry")
_CACHE = "settings"
_KINDS = {
    int: "a whole number",
    bool: "true or false",
    str: "a quoted string",
    list: "a list of quoted strings",
    dict: "a table",
}


class JobSettings(NamedTuple):
    """How many queued jobs run at once, and what counts as spare quota."""

    parallel: int
    per_account: int
    spare_hours: int
    spare_percent: int


class ServerSettings(NamedTuple):
    """What models may do through clikae's own MCP server."""

    is_installed: bool | None  # None if the user has never said
    other_vendors: bool  # whether they may read another vendor's sessions
    allowed: list[str]  # the tools that act without the user's yes
    per_hour: int


class Host(NamedTuple):
    """Another machine, by the name that ssh knows it by."""

    name: str
    command: str  # a shell's words that run clikae there
    timeout: int  # the seconds that it may take to answer


class Settings:
    """The settings in `config.toml`, checked as they are read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.path = store.root / "config.toml"
        self._text = files.read_text(self.path) or ""
        cached = _cached(store, self._text) if self._text else {}
        self._values, self._is_cached = (
            (_parsed(self.path, self._text), False) if cached is None else (cached, True)
        )
        self.keep_env: list[str] = self._get(list, "launch", "keep_env") or []
        self.status_line = self._get(bool, "launch", "status_line") is not False
        self.tmux = self._get(bool, "launch", "tmux") is True
        self.brief_bytes = self._get(int, "carry", "brief_bytes") or 32_000
        self.import_bytes = max(20_000, self._get(int, "carry", "import_bytes") or 400_000)
        self.theme = self._get(str, "board", "theme")
        self.suspend_after = self._get(int, "agents", "suspend_after")
        self.wakes_per_hour = max(1, self._get(int, "mail", "wakes_per_hour") or 30)
        self.mail_hosts: list[str] = self._get(list, "mail", "hosts") or []
        self.remote_command = self._get(str, "mail", "remote_command") or "clikae"
        self.redact_patterns: list[str] = self._get(list, "export", "patterns") or []
        self.notifies = False
        self.notify_command: list[str] = []
        self.notify_problem: UnreadableError | None = None
        try:
            self.notify_command = self._get(list, "notify", "command") or []
            self.notifies = self._get(bool, "notify", "enabled") is not False
        except UnreadableError as error:  # a mistake here must not stop a launch or a move
            self.notify_problem = error
        self.choose_by = self._one_of(("quota", "order"), "fuel", "choose_by")
        for key in self.tank_keys():  # now, since a limit is no time to find a mistake in these
            self.keep_back(key)
            self.allow_billed(key)
        self.used = {
            engine: self._get(str, "use", engine) or "" for engine in self._get(dict, "use") or ()
        }
        self.bindings = {
            folder: self._binding(folder) for folder in self._get(dict, "bindings") or ()
        }

        self.shared_bindings: dict[str, list[str]] = {
            folder: self._get(list, "shared_bindings", folder) or []
            for folder in self._get(dict, "shared_bindings") or ()
        }

    def _binding(self, folder: str) -> list[str]:
        """The tanks of one binding, as written.

        One that could never hold is refused, so that nobody relies on it.
        """
        words = self._get(list, "bindings", folder) or []
        path = os.path.expanduser(folder)
        if not os.path.isabs(path) or "\0" in path:
            fault = Message("needs_full_path")
        elif not os.path.isdir(path) and ("*" in path or path != path.strip()):
            fault = Message("needs_one_directory")
        elif not words:
            fault = Message("lists_no_tank")
        else:
            return words
        raise UnreadableError(
            self.path, Message("bad_binding", folder=folder, fault=fault), next_step=""
        )

    def cache(self) -> None:
        """Keep the parsed settings. Importing the TOML parser would add a tenth to a launch."""
        if not self._is_cached:
            with log.ignoring(OSError, TypeError, ValueError):  # JSON has no dates
                values = json.dumps(self._values)
                files.write_text(
                    self._store.cache / _CACHE, _sealed(self._text, values), durable=False
                )

    def solo(self, key: str) -> tuple[bool | None, str]:
        """Whether a tank that has no folder in the store is solo, and why.

        None if the user never said.
        """
        return self._get(bool, "tanks", key, "solo"), self._get(
            str, "tanks", key, "solo_reason"
        ) or ""

    def keep_back(self, key: str) -> int:
        """The percentage of a tank's quota that is not for automatic use."""
        percent = self._get(int, "tanks", key, "keep_back") or 0
        if percent is True or not 0 <= percent <= 100:
            raise self._must_be(f"tanks.{key}.keep_back", Message("a_percentage"))
        return percent

    def allow_billed(self, key: str) -> bool:
        """Whether a tank may be chosen even when its work costs money."""
        return self._get(bool, "tanks", key, "allow_billed") is True

    def prices(self, kinds: Sequence[str]) -> dict[str, dict[str, float]]:
        """The user's own prices for these kinds of token, by the model's name in small letters."""
        found = {}
        for model in self._get(dict, "prices") or ():
            rates = self._get(dict, "prices", model) or {}
            for kind, rate in rates.items():
                if isinstance(rate, dict):
                    raise UnreadableError(
                        self.path, Message("model_needs_quotes", model=model, kind=kind)
                    )
                if kind not in kinds:
                    raise UnreadableError(
                        self.path,
                        Message(
                            "unknown_kind_of_token", model=model, kind=kind, kinds=", ".join(kinds)
                        ),
                    )
                if type(rate) not in (int, float) or not 0 <= rate <= _MAX_PRICE:
                    raise self._must_be(f"prices.{model}.{kind}", Message("a_price"))
            found[model.strip().casefold()] = rates
        return found

    def jobs(self) -> JobSettings:
        return JobSettings(
            self._number(4, (1, 64), "jobs", "parallel"),
            self._number(1, (1, 64), "jobs", "per_account"),
            self._number(12, (1, 168), "jobs", "spare_hours"),
            self._number(30, (1, 100), "jobs", "spare_percent"),
        )

    def hosts(self) -> list[Host]:
        names = list(dict.fromkeys(map(str.strip, self._get(list, "remote", "hosts") or [])))
        if not all(re.fullmatch(r"\w[\w.@:%+-]*", name) for name in names):
            raise self._must_be("remote.hosts", Message("a_list_of_hosts"))
        if len(names) > _MAX_HOSTS:
            raise self._must_be("remote.hosts", Message("at_most_so_many", most=_MAX_HOSTS))
        commands = (self._get(dict, "remote") or {}).get("command")
        if isinstance(commands, dict) and not set(commands) <= set(names):
            raise self._must_be("remote.command", Message("a_table_by_host"))
        timeout = self._number(10, (1, 600), "remote", "timeout")
        return [Host(name, self._command_on(name), timeout) for name in names]

    def _command_on(self, host: str) -> str:
        """`command` is one string for every host, or a table with one for each."""
        is_a_table = isinstance((self._get(dict, "remote") or {}).get("command"), dict)
        path = ("remote", "command", host) if is_a_table else ("remote", "command")
        command = (self._get(str, *path) or "").strip()
        if "\0" in command:
            raise self._must_be("remote.command", _KINDS[str])
        return command or "clikae"

    def host_for_mail(self, name: str) -> Host | None:
        """`[mail]` had a list of its own before `[remote]` did, and that one is for mail alone."""
        if name in self.mail_hosts:
            return Host(name, self.remote_command, 10)
        return next((host for host in self.hosts() if host.name == name), None)

    def own_server(self) -> ServerSettings:
        allowed = [word.strip().lower() for word in self._get(list, "mcp", "allow") or []]
        if not set(allowed) <= set(_TOOLS_THAT_ASK):
            tools = ", ".join(f'"{tool}"' for tool in _TOOLS_THAT_ASK)
            raise self._must_be("mcp.allow", Message("a_list_of_some_of", words=tools))
        return ServerSettings(
            self._get(bool, "mcp", "installed"),
            self._get(bool, "mcp", "other_vendors") is True,
            allowed,
            self._number(10, (0, 1000), "mcp", "per_hour"),
        )

    def _number(self, default: int, bounds: tuple[int, int], *path: str) -> int:
        number = self._get(int, *path)
        if number is None:
            return default
        least, most = bounds
        if isinstance(number, bool) or not least <= number <= most:
            raise self._must_be(".".join(path), Message("a_number_from", least=least, most=most))
        return number

    def has_inner_tables(self, key: str) -> bool:
        return any(
            isinstance(value, dict) for value in (self._get(dict, "tanks", key) or {}).values()
        )

    def tank_keys(self) -> list[str]:
        """The keys of the tanks that have a table."""
        return list(self._get(dict, "tanks") or ())

    def adopted(self) -> dict[str, str]:
        """The key and the path of each tank that was adopted in place."""
        return {
            key: path for key in self.tank_keys() if (path := self._get(str, "tanks", key, "path"))
        }

    def note(self, key: str, name: str) -> str:
        return self._get(str, "tanks", key, name) or ""

    def is_default_login(self, key: str) -> bool:
        return self._get(bool, "tanks", key, "default_login") is True

    def launcher_folders(self, key: str) -> list[str]:
        return self._get(list, "tanks", key, "launcher_folders") or []

    def _get(self, kind: type[T], *path: str) -> T | None:
        value: Any = self._values
        for depth, key in enumerate(path, 1):
            if key not in value:
                self._refuse_misspelling(key, value)
                return None
            value = value[key]
            wanted = kind if depth == len(path) else dict
            if not isinstance(value, wanted) or (
                isinstance(value, list) and {*map(type, value)} - {str}
            ):
                raise self._must_be(".".join(path[:depth]), _KINDS[wanted])
        return value if isinstance(value, kind) else None

    def _one_of(self, words: tuple[str, ...], *path: str) -> str | None:
        word = (self._get(str, *path) or "").strip().lower()
        if word and word not in words:
            raise self._must_be(".".join(path), " or ".join(f'"{word}"' for word in words))
        return word or None

    def _must_be(self, key: str, shape: str) -> UnreadableError:
        return UnreadableError(self.path, Message("must_be", key=key, shape=shape))

    def _refuse_misspelling(self, key: str, table: dict[str, Any]) -> None:
        """Other unknown keys are let be: they may be a later version's."""
        plain = key.replace("_", "")
        for other in table:
            if other.lower().replace("_", "").replace("-", "") in (plain, plain.removesuffix("s")):
                raise UnreadableError(self.path, Message("setting_misspelt", other=other, key=key))

    def update(self, table: tuple[str, ...], **changes: object) -> None:
        with self._store.writing():
            text = files.read_text(self.path) or ""
            _parsed(self.path, text)  # it may have been broken since it was read
            files.write_text(self.path, with_values(text, table, **changes))


def _as_loaded(text: str) -> str:
    """A file's exact text, without the byte order mark and the bare CRs that TOML refuses."""
    return re.sub(r"\r(?!\n)", "\n", text.removeprefix("\ufeff"))


def with_values(text: str | None, table: tuple[str, ...], **changes: object) -> str:
    """Set keys of one table, keeping the user's comments and order. None removes a key."""
    import tomlkit

    document = tomlkit.parse(_as_loaded(text or ""))
    section: Any = document
    for depth, name in enumerate(table, 1):
        if name not in section:
            inline = isinstance(section, tomlkit.items.InlineTable)
            section[name] = {} if inline else tomlkit.table(is_super_table=depth < len(table))
        section = section[name]
    for key, value in changes.items():
        if value is None:
            section.pop(key, None)
        else:
            section[key] = value
    return tomlkit.dumps(document)


def with_tank_renamed(text: str, old: str, new: str) -> str:
    """A tank's key holds a slash, so TOML has it in quotes wherever it stands."""
    return text.replace(f'"{old}"', f'"{new}"').replace(f"'{old}'", f"'{new}'")


def without_tank(text: str, key: str) -> str:
    import tomllib

    def table(text: str) -> Any:
        return tomllib.loads(_as_loaded(text)).get("tanks", {}).get(key)

    values = tomllib.loads(_as_loaded(text))
    for name in ("bindings", "shared_bindings"):
        for folder, keys in values.get(name, {}).items():
            if key in keys:
                others = [other for other in keys if other != key]
                text = with_values(text, (name,), **{folder: others or None})
    for engine, used in values.get("use", {}).items():
        if used == key:
            text = with_values(text, ("use",), **{engine: None})
    if table(text) is None:
        return text
    # tomlkit would drop the comments that follow the table along with it.
    text = with_values(text, ("tanks", key), **dict.fromkeys(table(text)))
    text = re.sub(
        rf"""(?m)^[ \t]*\[\s*tanks\s*\.\s*["']{re.escape(key)}["']\s*\].*\n?(\r?\n)?""", "", text
    )
    return text if table(text) is None else with_values(text, ("tanks",), **{key: None})


def _sealed(text: str, values: str) -> str:
    return f"{zlib.crc32(values.encode('ascii', 'replace'))} {json.dumps(text)}\n{values}"


def _cached(store: Store, text: str) -> dict[str, Any] | None:
    """None unless the cache is whole, and of this very text."""
    try:
        kept = (store.cache / _CACHE).read_bytes().decode("ascii")
        values = kept.partition("\n")[2]
        return dict(json.loads(values)) if kept == _sealed(text, values) else None
    except (OSError, ValueError):
        return None


def _parsed(path: Path, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(path, Message("not_valid_toml", error=error)) from None
