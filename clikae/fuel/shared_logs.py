"""Working out which tank wrote a record, when links let several tanks share one session file.

People link one `projects/` or `sessions/` folder into several tanks, so that any account can resume
any session. A record in such a file is credited only to the account that it names.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping
from functools import cached_property

from clikae.model.fuel import Observation
from clikae.model.tank import Account, Tank
from clikae.system import files, log


class SharedLogs:
    """The links between the tanks of one engine."""

    def __init__(self, accounts: Mapping[Tank, Account]) -> None:
        self._accounts = accounts
        self._links: dict[str, list[tuple[Tank, str, str]]] = {}
        self._reaching: dict[str, list[Tank]] = {}

    def tanks_sharing(self, tank: Tank, path: str) -> list[Tank]:
        """All the tanks that may write to one of this tank's files."""
        if len(self._accounts) < 2:
            return [tank]
        if _has_another_name(path):
            return list(self._accounts)
        top = top_folder(tank, path)
        if not self.links_under(top):
            return [tank]
        return list(dict.fromkeys([tank, *self._tanks_reaching(os.path.dirname(path), top)]))

    def credited(
        self, tank: Tank, sharers: list[Tank], found: list[Observation]
    ) -> list[Observation]:
        """Those of a file's observations that count for this tank.

        A limit or refusal that may be this tank's, or may be another's, is kept as an unexplained
        failure. So it makes no tank dry, and leaves none ready.
        """
        if len(sharers) < 2:
            return found
        kept = []
        for seen in found:
            authors, is_certain = self.authors(seen, sharers)
            if tank not in authors:
                continue
            if is_certain:
                kept.append(seen)
            elif seen.kind in ("limit", "refused") and seen.model is None:
                kept.append(Observation("failed", seen.at, seen.source, resets_at=seen.resets_at))
        return kept

    def authors(self, seen: Observation, sharers: list[Tank]) -> tuple[list[Tank], bool]:
        """The tanks that may have made a record, and whether it certainly holds for all of them."""
        possible = [
            tank
            for tank in sharers
            if seen.organisation is None
            or self._accounts[tank].organisation in (None, seen.organisation)
        ]
        if seen.made_by:
            named = [tank for tank in self._tanks_named(seen.made_by) if tank in possible]
            if not named:
                return possible, False
            possible = named
        if seen.is_about_the_login:  # two tanks on one account have a token each
            return possible, len(possible) == 1
        return possible, len({self._accounts[tank].identity or tank for tank in possible}) == 1

    def links_under(self, top: str) -> list[tuple[Tank, str, str]]:
        """Each link that is a tank's folder of that name, or is directly in it: the tank, the link
        and its target.
        """
        if top not in self._links:
            self._links[top] = []
            for tank in self._accounts:
                folder = f"{tank.path}/{top}"
                # A folder that cannot be listed is reported when its own tank is read.
                links = [
                    entry.path for entry in files.entries_or_empty(folder) if entry.is_symlink()
                ]
                links += [folder] if os.path.islink(folder) else []
                self._links[top] += [
                    (tank, link, os.path.realpath(link)) for link in links if os.path.isdir(link)
                ]
        return self._links[top]

    def other_tanks_through(self, tank: Tank, link: str, top: str) -> list[Tank]:
        """The other tanks that can reach the folder that a link leads to."""
        return [other for other in self._tanks_reaching(link, top) if other != tank]

    @cached_property
    def _homes(self) -> dict[Tank, str]:
        return {tank: os.path.realpath(tank.path) for tank in self._accounts}

    def _tanks_reaching(self, folder: str, top: str) -> list[Tank]:
        if folder not in self._reaching:
            resolved = os.path.realpath(folder) + "/"
            roots = [
                *self._homes.items(),
                *((tank, target) for tank, _, target in self.links_under(top)),
            ]
            self._reaching[folder] = list(
                {tank: None for tank, root in roots if resolved.startswith(root + "/")}
            )
        return self._reaching[folder]

    def _tanks_named(self, made_by: str) -> list[Tank]:
        if not os.path.isabs(made_by):
            return [
                tank
                for tank, account in self._accounts.items()
                if made_by in (account.identity, (account.email or "").lower())
            ]
        # The named folder may itself be linked into other tanks, and then it could stand for any of
        # them.
        resolved = os.path.realpath(made_by)
        for home in self._homes.values():
            if resolved.startswith(home + "/"):
                return self._tanks_reaching(
                    made_by, resolved.removeprefix(home + "/").partition("/")[0]
                )
        return []


def top_folder(tank: Tank, path: str) -> str:
    """The name of the folder, directly in the tank, that one of its files is under."""
    return path.removeprefix(f"{tank.path}/").partition("/")[0]


def _has_another_name(path: str) -> bool:
    """Whether the file itself is a link, hard or symbolic.

    There is then no cheap way to find who else has it.
    """
    try:
        status = os.lstat(path)
    except OSError as error:  # reading the file will say what is wrong
        log.swallowed(error)
        return False
    return stat.S_ISLNK(status.st_mode) or status.st_nlink > 1
