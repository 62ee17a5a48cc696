"""A stand-in for macOS's `security`, written from its manual.

Its keychain and log are files in the home.
"""

import json
import os
import shlex
import sys
from pathlib import Path

HOME = Path(os.environ["HOME"])
KEYCHAIN = HOME.parent / "keychain.json"
NAMES = {"-l": "0x00000007 ", "-D": '"desc"', "-j": '"icmt"', "-G": '"gena"'}


def shown(value):
    return (
        f'"{value}"'
        if value.isascii() and "\\" not in value
        else f'0x{value.encode().hex().upper()}  "…"'
    )


def run(verb, *words):
    if verb == "show-keychain-info":
        return 36 if (HOME.parent / "locked").exists() else 0
    words = [word for word in words if word not in ("-U", "-g")]
    options = dict(zip(words[::2], words[1::2], strict=True))
    items = json.loads(KEYCHAIN.read_text())
    key = f"{options.pop('-s')}/{options.pop('-a')}"
    if (HOME.parent / "locked").exists() and (verb != "find-generic-password" or "-g" in sys.argv):
        return 36
    if verb == "add-generic-password":
        secret = bytes.fromhex(options.pop("-X")).decode() if "-X" in options else options.pop("-w")
        mark = HOME.parent / "garbles"
        garbled = mark.exists() and mark.read_text() in secret
        items[key] = {"secret": secret[:-1] if garbled else secret, **options}
    elif key not in items:
        return 44
    elif verb == "delete-generic-password":
        del items[key]
    else:
        for option, name in NAMES.items():
            print(
                "    "
                f"{name}<blob>={shown(items[key][option]) if option in items[key] else '<NULL>'}"
            )
        if "-g" in sys.argv:
            print(f"password: {shown(items[key]['secret'])}", file=sys.stderr)
    KEYCHAIN.write_text(json.dumps(items))
    return 0


with (HOME.parent / "security.log").open("a") as log:
    print(*sys.argv[1:], file=log)
sys.exit(
    run(*(shlex.split(sys.stdin.readline()[:4095]) if sys.argv[1:] == ["-i"] else sys.argv[1:]))
)
