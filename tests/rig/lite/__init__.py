"""lite: a made-up engine that keeps all of a tank's sessions in one SQLite database.

The tests copy this package into `adapters/`, and add one row to the registry. That shows that an
engine needs nothing more, and that the core does not take a session for a file.
"""

from clikae.adapters.engine import Engine


class Lite(Engine):
    @property
    def launch(self):
        from .abilities import LiteLaunch

        return LiteLaunch()

    @property
    def fuel(self):
        from .abilities import LiteFuel

        return LiteFuel()

    @property
    def sessions(self):
        from .abilities import LiteSessions

        return LiteSessions()

    @property
    def writer(self):
        from .abilities import LiteWriter

        return LiteWriter()

    @property
    def setup(self):
        from .abilities import LiteSetup

        return LiteSetup()

    @property
    def tools(self):
        from .abilities import LiteTools

        return LiteTools()

    @property
    def drivers(self):
        from .drive import LiteDrivers

        return LiteDrivers()


ENGINE = Lite("lite", "env-dir", "LITE_HOME", "login", is_ai=True)
