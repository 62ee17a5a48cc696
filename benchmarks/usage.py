"""`clikae usage`, beside two other counters. Each one's totals are held against the answer key."""

import json
import os
import subprocess
import sys
import time
from collections import Counter

from measure import (
    BARE,
    CLIKAE,
    PARSE_EVERY_LINE,
    against,
    forget_cache,
    medians,
    merged_home,
    output_of,
    to_exit,
)

FIGURES = ("requests", "input", "output", "cache_read", "cache_write")
# tokscale's command needs the network for its prices, so this is its Rust core alone.
TOKSCALE = """
const found = require(process.argv[1]).parseLocalSources({sources: ["claude", "codex"]});
console.log(found.messages.reduce((sum, message) => sum + message.output, 0));
"""


def usage(key):
    def first():
        forget_cache()
        return to_exit(CLIKAE, "usage", "--json")

    forget_cache()
    rows = output_of("usage", "--by", "engine")["rows"]
    counted = {row["engine"]: +Counter({name: row[name] for name in FIGURES}) for row in rows}
    assert counted == key["tokens"], "a fast wrong answer is worth nothing"
    cold = medians(5, parse=lambda: to_exit(sys.executable, "-c", PARSE_EVERY_LINE), first=first)
    against(
        "full parses", cold["parse"], "First `usage`, with no cache or history", cold["first"], 0.5
    )
    warm = medians(
        21,
        bare=lambda: to_exit(*BARE),
        json=lambda: to_exit(CLIKAE, "usage", "--json"),
        table=lambda: to_exit(CLIKAE, "usage"),
        by_session=lambda: to_exit(CLIKAE, "usage", "--by", "tank", "--by", "session", "--json"),
    )
    against("bare starts", warm["bare"], "Warm `usage --json`", warm["json"], 12)
    against("bare starts", warm["bare"], "Warm `usage`", warm["table"], 12)
    against("bare starts", warm["bare"], "The same, by tank and session", warm["by_session"], None)
    output = sum(tokens["output"] for tokens in key["tokens"].values())
    if "BENCH_TOKSCALE" in os.environ:
        core = [os.environ["BENCH_NODE"], "-e", TOKSCALE, os.environ["BENCH_TOKSCALE"]]
        assert beside("tokscale", core, cold["first"]) == output
        program = os.environ["BENCH_AGENTSVIEW"]
        daily = [program, "usage", "daily", "--all", "--json", "--offline"]
        # Its sync leaves a daemon running, which then keeps its database up to date.
        found = beside("agentsview", daily, cold["first"], preparation=[program, "sync"])
        to_exit(program, "daemon", "stop", env=os.environ | {"HOME": str(merged_home())})
        assert found["totals"]["outputTokens"] == output


def beside(name, command, our_first, preparation=None):
    """Time a rival's first run, once, and its later ones. Returns what it printed."""
    environment = os.environ | {"HOME": str(merged_home())}
    started = time.perf_counter()
    if preparation:
        to_exit(*preparation, env=environment)
    done = subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True
    )
    against(f"of {name}'s", time.perf_counter() - started, "First `usage`", our_first, 1)
    warm = medians(
        5,
        theirs=lambda: to_exit(*command, env=environment),
        ours=lambda: to_exit(CLIKAE, "usage", "--json"),
    )
    against(f"of {name}'s", warm["theirs"], "Warm `usage`", warm["ours"], 1)
    return json.loads(done.stdout)
