"""The API's functions for headless jobs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from clikae.adapters.registry import engine_named
from clikae.api.common import PathLike, consents_from, open_fleet, raises_clikae_errors, words_from
from clikae.ops import burn as burn_op
from clikae.ops import conduct as conduct_op
from clikae.ops.results import BurnResult, ConductResult
from clikae.store.fleet import Fleet


@raises_clikae_errors
def burn(
    prompt: str,
    *,
    tank: str | None = None,
    artifact: PathLike | None = None,
    engine: str | None = None,
    check: str | None = None,
    retries: int = 0,
    cwd: PathLike | None = None,
    add_dirs: Sequence[PathLike] = (),
    timeout: float | None = None,
    to: str | None = None,
    fresh: bool = False,
    reroute: bool = True,
    allow_active: bool = False,
    wait: bool = False,
    args: Sequence[str] = (),
    allow: Iterable[str] = (),
) -> BurnResult:
    """Run a prompt headless, as `clikae burn --json` does. A job that fails has `ok` false."""
    consents = consents_from(allow)
    fleet = open_fleet(cwd)
    options = burn_op.BurnOptions(
        artifact,
        prompt,
        words_from(args),
        words_from(add_dirs),
        timeout,
        to,
        fresh=fresh,
        reroute=reroute,
        allow_active=allow_active,
        wait=wait,
        check=check,
        retries=retries,
    )
    engine = engine and engine_named(engine).name
    if tank is None:
        chosen = burn_op.tank_for(fleet, engine, options)
    else:
        chosen = fleet.ai_tanks_named(tank, engine)[0] if engine else fleet.named(tank)
    proposal = burn_op.propose(fleet, chosen, options)
    result = burn_op.empty_result()
    # The result's notes hold the warnings.
    failure = burn_op.run(Fleet(fleet.context.quiet()), proposal, consents, result)
    if failure:
        result["detail"] = result["detail"] or failure.cause
    return result


@raises_clikae_errors
def conduct(
    prompt: str,
    *,
    tanks: Sequence[str],
    cwd: PathLike | None = None,
    add_dirs: Sequence[PathLike] = (),
    out_dir: PathLike | None = None,
    timeout: float | None = None,
    require: int = 1,
    allow: Iterable[str] = (),
) -> ConductResult:
    """Ask several tanks one question at once, read-only, as `clikae conduct --json` does."""
    fleet = open_fleet(cwd)
    keys = [word if "/" in word else fleet.named(word).key for word in words_from(tanks)]
    question = conduct_op.prepare(
        fleet, keys, prompt, consents_from(allow), words_from(add_dirs), out_dir, timeout, require
    )
    return conduct_op.run(question)
