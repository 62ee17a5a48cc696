"""The tanks that exist, and finding one by what the user typed."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES, SPELLINGS, engine_named
from clikae.model.tank import Tank
from clikae.store import burn_order, outer_environment
from clikae.store.context import Context
from clikae.store.settings import Settings
from clikae.store.store import Store, is_name
from clikae.system import files, log, paths
from clikae.text.errors import CodedError, UnreadableError, with_guess
from clikae.text.message import Message

DEFAULT = "default"
SOLO_FILE = "clikae-meta/solo"


class Fleet:
    """Every tank and the settings, as they were when this was made.

    `tanks` is in burn order, solo and tool tanks included.
    """

    def __init__(self, context: Context) -> None:
        self.context = context
        self.store = Store(context)
        self.settings = Settings(self.store)
        self.outer_environment = outer_environment.restored(self.store, context.environment)
        # By key: tanks that may or may not be solo.
        self.unreadable_marks: dict[str, UnreadableError] = {}
        own = [tank for engine in ENGINES.values() for tank in self._stored(engine)]
        own += list(self._adopted({tank.key for tank in own}))
        try:
            listed = burn_order.read(self.store)
        except (
            UnreadableError
        ) as error:  # the tanks can still be used, and `problems` names the file
            log.swallowed(error)
            listed = ""
        self.tanks = burn_order.in_burn_order(listed, [*own, *self._defaults(own)])
        self._refuse_misnamed_tables()

    def _refuse_misnamed_tables(self) -> None:
        """Refuse a table such as `[tanks.default]`, which would not protect the tank it means."""
        keys = {tank.key for tank in self.tanks}
        for word in self.settings.tank_keys():
            protects = self.settings.solo(word)[0] or self.settings.keep_back(word)
            if word in keys or not protects:
                continue
            tank = self.meant_by(word)
            if tank or "/" not in word:  # otherwise it is the table of a tank that is gone
                example = tank.key if tank else "ENGINE/TANK"
                raise UnreadableError(
                    self.settings.path,
                    Message("misnamed_table", word=word, example=example),
                    next_step="",
                )

    def _stored(self, engine: Engine) -> Iterator[Tank]:
        for entry in files.entries(f"{self.store.profiles}/{engine.folder}"):
            if is_name(entry.name) and _may_be_folder(entry):
                reason = self._solo_reason(f"{engine.name}/{entry.name}", entry.path)
                yield Tank(
                    engine.name,
                    entry.name,
                    Path(entry.path),
                    solo_reason=reason,
                    folder_id=paths.folder_id(entry),
                )

    def _solo_reason(self, key: str, folder: str) -> str | None:
        """Why a tank in the store is solo, or None if it is not.

        If that cannot be told, it is solo.
        """
        try:
            is_marked = _has_solo_mark(folder)
        except UnreadableError as error:
            self.unreadable_marks[key] = error
            return Message("solo_mark_unreadable")
        if is_marked:
            return self.store.text_or_empty(f"{folder}/{SOLO_FILE}").partition("\n")[0].strip()
        solo, reason = self.settings.solo(key)  # clikae does not write it there, but a person may
        return reason if solo else None

    def _adopted(self, stored: set[str]) -> Iterator[Tank]:
        for key, path in self.settings.adopted().items():
            engine, _, name = key.partition("/")
            spelling = os.path.expanduser(path)
            if engine not in ENGINES or not is_name(name) or not os.path.isabs(spelling):
                raise UnreadableError(self.settings.path, Message("bad_adopted_tank", key=key))
            if key not in stored:
                solo, reason = self.settings.solo(key)
                is_default = self.settings.is_default_login(key)
                yield Tank(
                    engine,
                    name,
                    Path(spelling),
                    is_default,
                    reason if solo else None,
                    adopted_as=spelling,
                )

    def _defaults(self, own: list[Tank]) -> Iterator[Tank]:
        for engine in ENGINES.values():
            if not (engine.is_ai and engine.default_home) or engine.machine_wide:
                continue
            folder = engine.default_folder(self.outer_environment)
            tank = Tank(engine.name, DEFAULT, folder, is_default=True)
            if os.path.isdir(tank.path) and not any(_hides(other, tank) for other in own):
                solo, reason = self.settings.solo(tank.key)
                yield tank._replace(
                    solo_reason=reason if solo else None, standby=solo is None and bool(own)
                )

    @property
    def ai_tanks(self) -> list[Tank]:
        return [tank for tank in self.tanks if ENGINES[tank.engine].is_ai]

    @property
    def follows_burn_order(self) -> bool:
        """Whether the next tank is the next in the burn order, and not the best by quota."""
        if self.settings.choose_by:
            return self.settings.choose_by == "order"
        return burn_order.is_arranged(self.store)

    @property
    def by_name(self) -> list[Tank]:
        return sorted(self.tanks, key=lambda tank: (ENGINES[tank.engine].folder, tank.name))

    def reloaded(self) -> Fleet:
        """The fleet as it is now."""
        return Fleet(self.context)

    @contextmanager
    def locked(self) -> Iterator[Fleet]:
        """Hold the store's lock, and give the fleet as it is then."""
        with self.store.writing():
            yield self.reloaded()

    def find_again(self, earlier: Tank) -> Tank | None:
        """What has become of a tank that an earlier fleet listed, under whatever name."""
        if earlier.in_store:
            same = [
                t
                for t in self.of(earlier.engine)
                if t.in_store and t.folder_id == earlier.folder_id
            ]
        else:
            same = [t for t in self.of(earlier.engine) if not t.in_store and t.path == earlier.path]
        # Some network disks give every folder the same inode, and then only the name can tell.
        named = [tank for tank in same if tank.name == earlier.name]
        if named or len(same) == 1:
            return (named or same)[0]
        return None

    def require_same(self, earlier: Tank) -> Tank:
        """A tank as it is now. It is an error if it was renamed, removed or replaced meanwhile."""
        tank = self.find_again(earlier)
        if tank is None or tank.key != earlier.key:
            raise CodedError("tank_changed", tank=earlier.key)
        return tank

    def of(self, engine: str) -> list[Tank]:
        return [tank for tank in self.tanks if tank.engine == engine]

    def unknown_engines(self) -> list[str]:
        """Folders of tanks in the store that no adapter accounts for."""
        folders = (
            entry for entry in files.entries(self.store.profiles) if entry.name not in SPELLINGS
        )
        return sorted(
            entry.name
            for entry in folders
            if is_name(entry.name) and files.entries_or_empty(entry.path)
        )

    def get(self, engine_word: str, name: str) -> Tank:
        engine = engine_named(engine_word).name
        tanks = {tank.name: tank for tank in self.of(engine)}
        if name not in tanks:
            link = self.store.profiles / ENGINES[engine].folder / name
            if is_name(name) and link.is_symlink() and not link.exists():
                raise CodedError(
                    "tank_link_broken", engine=engine, name=name, target=os.readlink(link)
                )
            make = Message("make_this_tank", engine=engine, name=name) if is_name(name) else None
            error = CodedError("unknown_tank", engine=engine, name=name[:80], next_step=make)
            raise with_guess(error, name, tanks)
        return tanks[name]

    def named(self, word: str, *, also: Iterable[str] | None = None) -> Tank:
        """The tank `engine/name`, or the only one with that name.

        A typo may also be one of `also`.
        """
        if "/" in word:
            return self.get(*word.split("/", 1))
        found = [tank for tank in self.tanks if tank.name == word]
        # A new engine's own login turns up by itself, and must not make an older name ambiguous.
        older = [tank for tank in found if not (tank.is_default and ENGINES[tank.engine].is_new)]
        found = older or found
        if len(found) > 1:
            keys = [tank.key for tank in found]
            raise CodedError("ambiguous_tank", word=word, keys=", ".join(keys))
        if found:
            return found[0]
        names = [tank.name for tank in self.tanks]
        if also is None:
            error = CodedError("unknown_tank_name", word=word[:80])
            raise with_guess(error, word, names)
        error = CodedError("unknown_word", word=word[:80])
        raise with_guess(error, word, [*also, *SPELLINGS, *names])

    def engine_meant_by(self, word: str) -> Engine | None:
        """The engine that a word names, in a place where it could also name a tank.

        If a tank has had that name for longer, it is None, and the user is told.
        """
        tanks = self.tanks_hiding(word)
        if not tanks:
            return SPELLINGS.get(word)
        self.context.reporter.warn(Message("engine_is_also_a_tank", word=word, tank=tanks[0].key))
        return None

    def tanks_hiding(self, word: str) -> list[Tank]:
        """If the word is a new engine's name, the tanks that it named before there was one."""
        if not (word in SPELLINGS and SPELLINGS[word].is_new):
            return []
        return [
            tank for tank in self.tanks if tank.name == word and not ENGINES[tank.engine].is_new
        ]

    def ai_tanks_named(self, word: str, engine: str | None = None) -> list[Tank]:
        """The tanks that a filter names. A name that several engines have means them all."""
        named = [
            tank for tank in self.ai_tanks if tank.name == word and engine in (None, tank.engine)
        ]
        if named:
            return named
        tank = self.get(engine, word) if engine and "/" not in word else self.named(word)
        if engine and tank.engine != engine:
            raise CodedError("tank_not_of_engine", keys=tank.key, engine=engine)
        return [tank]

    def meant_by(self, word: str) -> Tank | None:
        """The one tank that a word in a file stands for.

        It may lack the engine, or be in another letter case.
        """
        *engine, name = word.replace("/", " ").split() or [""]
        tanks = self.tanks
        if engine:
            spelling = " ".join(engine).lower()
            tanks = self.of(SPELLINGS[spelling].name) if spelling in SPELLINGS else []
        found = [tank for tank in tanks if tank.name == name]
        found = found or [tank for tank in tanks if tank.name.lower() == name.lower()]
        return found[0] if len(found) == 1 else None

    def only(self, engine: str) -> Tank | None:
        offered = [tank for tank in self.of(engine) if not tank.standby]
        return offered[0] if len(offered) == 1 else None

    def pointer(self, engine: Engine) -> str | None:
        """Where this shell, or for a machine-wide engine the whole machine, points that engine."""
        if engine.machine_wide:
            link = Path.home() / (engine.default_home or "")
            return os.readlink(link) if link.is_symlink() else None
        value = self.context.environment.get(engine.variable or "")
        if value and engine.shares_variable:  # the user's own value is no choice of a tank
            places = [self.store.profiles, *(tank.path for tank in self.of(engine.name))]
            return value if any(paths.is_inside(value, place) for place in places) else None
        return value or None

    def pinned(self, engine: Engine) -> Tank | None:
        """The tank that `pointer` is at or inside."""
        value = self.pointer(engine)
        if value is None:
            return None
        if engine.strategy == "env-var":
            return next((tank for tank in self.of(engine.name) if tank.name == value), None)
        folder = Path.home() / value
        tanks = self.of(engine.name)
        return next((tank for tank in tanks if paths.is_inside(folder, tank.path)), None)

    def pinned_exactly(self, engine: Engine) -> Tank | None:
        """The tank whose login the engine would use as this shell has set it, if it has."""
        value = self.pointer(engine)
        tanks = self.of(engine.name)
        if value is None:
            has_pin = self.context.environment.get(engine.default_pin)
            return next((tank for tank in tanks if has_pin and tank.is_default), None)
        tank = next((t for t in tanks if paths.is_same(self.context.absolute(value), t.path)), None)
        # Naming the default folder makes such an engine look for its login in another place.
        return None if tank and tank.is_default and engine.logins_in_home else tank

    def pinned_in_shell(self) -> list[Tank]:
        """The AI tanks that this shell is pinned to with `env`."""
        engines = (engine for engine in ENGINES.values() if engine.is_ai and engine.own_variable)
        return [tank for engine in engines if (tank := self.pinned(engine))]


def _may_be_folder(entry: os.DirEntry[str]) -> bool:
    """A link that may not be followed is listed, so that using the tank names the cause."""
    try:
        return entry.is_dir()
    except OSError as error:
        return isinstance(error, PermissionError)


def _has_solo_mark(folder: str) -> bool:
    mark = f"{folder}/{SOLO_FILE}"
    notes = os.path.dirname(mark)
    if not files.exists(notes):
        return False
    if not os.path.isdir(notes):
        raise UnreadableError(notes, Message("not_folder_or_link"))
    return files.exists(mark)


def _hides(own: Tank, default: Tank) -> bool:
    adopted = own.engine == default.engine and not own.in_store
    folders = [default.path]
    if ENGINES[default.engine].shares_variable:
        folders.append(default.path.parent)
    is_same = adopted and any(paths.is_same(own.path, folder) for folder in folders)
    return own.key == default.key or is_same
