"""Compiles the translations when the package is built or installed."""

from pathlib import Path

from babel.messages import mofile, pofile
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTranslations(BuildHookInterface):
    def initialize(self, version, build_data):
        for path in Path(self.root, "clikae/text/translations").glob("*.po"):
            # A clikae that runs from this checkout may be reading the old one.
            draft = path.with_suffix(".draft.mo")
            with path.open("rb") as source, draft.open("wb") as target:
                mofile.write_mo(target, pofile.read_po(source))
            draft.replace(path.with_suffix(".mo"))
