"""How well secrets are masked, and how fast."""

import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import time
from functools import partial
from pathlib import Path

from fleet import Generator, Session, Tank
from measure import CLIKAE, medians, report, to_exit

from clikae.model.secrets import secrets_in
from clikae.store.this_process import context_of_this_process

sys.path.append(str(Path(__file__).parent.parent))
from tests.model import held_out, labelled

SESSION_BYTES = 50 * 10**6
TARGET_MB_PER_SECOND = 10
# Each is a beginning that some rule must look past, and that never comes to a secret.
HOSTILE = (
    *(
        "eyJ-",
        "sk-",
        "a_",
        "1",
        "://a:",
        "://a:@",
        "token=",
        "token=f(",
        'password="',
        "password: a.",
        "_key=",
    ),
    *(
        "token \t",
        "cookie: a",
        "<token>",
        "machine a login ",
        "mysql ",
        " login ",
        "--",
        "bearer ",
        "密碼",
        "\x1b[0m",
    ),
    *("key", "a@", "@a.", "%40", "-----BEGIN "),
)


def accuracy():
    for name, part in (("tuning", labelled), ("held-out", held_out)):
        for group, what in (
            ("key", "Providers' keys masked"),
            ("labelled", "Other secrets masked"),
        ):
            cases = [case for case in part.CASES if case.group == group]
            hits = sum(labelled.is_hit(case, secrets_in(case.text)) for case in cases)
            print(f"| {what}, {name} part | {hits} of {len(cases)} | | {hits / len(cases):.0%} |")
        cases = [case for case in part.CASES if case.group == "harmless"]
        alarms = sum(bool(secrets_in(case.text)) for case in cases)
        print(
            f"| False alarms, {name} part | {alarms} of {len(cases)} | | "
            f"{alarms / len(cases):.0%} |"
        )


def realistic_text():
    """What tools return: real source code, with listings, logs, prose in Chinese and the labelled
    set among it.
    """
    rng = random.Random(1)
    pieces = []
    library = Path(sysconfig.get_path("stdlib"))
    for path in sorted([*library.glob("*.py"), *library.glob("[aehlux]*/*.py")]):
        pieces.append(path.read_text(errors="replace"))
        for _ in range(20):
            pieces.append(
                f"{rng.getrandbits(160):040x} 2026-12-01T10:00:00Z "
                f"{Path.home()}/work/api/{path.name}"
            )
        pieces += [
            "訂單匯出的時區錯誤，請問 dev@example.com。" * 5,
            rng.choice(labelled.CASES).text,
        ]
    return "\n".join(pieces)


def speed():
    store = Path.home() / "secretive"
    generator = Generator(Path.home(), 3, int(time.time()))
    generator.corpus = realistic_text()
    os.environ["CLIKAE_HOME"] = str(store)
    for engine in ("claude", "codex"):
        tank = Tank(engine, "work", "dev@example.com", store / "profiles" / engine / "work")
        session = Session(
            tank, generator.new_id(), Path.cwd(), "Fix the redirect", SESSION_BYTES, generator.now
        )
        size = generator.write_session(session) / 1e6
        export = (CLIKAE, "export", session.id)
        redacted = subprocess.run([*export, "--redact"], check=True, capture_output=True).stdout
        assert b"[secret]" in redacted, "a fast wrong answer is worth nothing"
        assert b"dev@example.com" not in redacted
        times = medians(
            5, plain=partial(to_exit, *export), redacted=partial(to_exit, *export, "--redact")
        )
        rate = size / times["redacted"]
        verdict = f"at least {TARGET_MB_PER_SECOND}" + (
            "" if rate >= TARGET_MB_PER_SECOND else ": MISSED"
        )
        alone = size / (times["redacted"] - times["plain"])
        detail = (
            f"{times['redacted'] / times['plain']:.1f} plain exports; the redaction alone, "
            f"{alone:.3g} MB/s"
        )
        print(
            f"| `export --redact` of a {size:.0f} MB {engine} session | {rate:.3g} MB/s | "
            f"{verdict} | {detail} |"
        )
        shutil.rmtree(store)
    del os.environ["CLIKAE_HOME"]


def growth():
    from clikae.lab.redaction import Redactor
    from clikae.store.store import Store

    def seconds(piece, size):
        text = piece * (size // len(piece))
        started = time.process_time()
        redactor(text)
        return time.process_time() - started

    redactor = Redactor(Store(context_of_this_process()), "mask", [])
    small = 100_000
    large = 800_000
    times = {
        piece: medians(
            3, small=partial(seconds, piece, small), large=partial(seconds, piece, large)
        )
        for piece in HOSTILE
    }
    steepest = max(times, key=lambda piece: times[piece]["large"] / times[piece]["small"])
    ratio = times[steepest]["large"] / times[steepest]["small"]
    report(
        "Eight times the hostile text, at worst",
        ratio,
        16,
        "times as long",
        f"a run of {json.dumps(steepest)}",
    )
    slowest = max(times, key=lambda piece: times[piece]["large"])
    rate = large / 1e6 / times[slowest]["large"]
    report("The slowest hostile text", rate, None, "MB/s", f"a run of {json.dumps(slowest)}")


def redaction(key):
    accuracy()
    speed()
    growth()
