"""A Python for the clikae processes that the tests spawn.

It is a virtual environment that has the packages of the one running pytest, and installs the tests'
patches as it starts. clikae starts its own helpers with `sys.executable`, so the patches reach them
whatever their environment is.
"""

import shutil
import site
import sys
import venv
from pathlib import Path

_RIG = Path(__file__).parent
_PYTHON = sys.executable
_COMMAND = "import sys\nfrom clikae.__main__ import main\nsys.exit(main())\n"


def make(folder, *, without_proc=False):
    """Returns the folder that has its `python`, its `clikae` and the stand-in for `security`."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for name in ("isolation", "without_proc"):
        shutil.copy(_RIG / f"{name}.py", packages / f"_clikae_{name}.py")
    lines = [f"import site; site.addsitedir({path!r})" for path in site.getsitepackages()]
    lines.append("import _clikae_isolation; _clikae_isolation.install()")
    if without_proc:
        lines.append(
            "import _clikae_isolation, _clikae_without_proc; "
            "_clikae_without_proc.install(_clikae_isolation)"
        )
    # Python may read a .pth file twice, but it imports a module once.
    (packages / "_clikae_start.py").write_text("\n".join(lines) + "\n")
    (packages / "tests.pth").write_text("import _clikae_start\n")

    programs = folder / "bin"
    scripts = {
        "clikae": f"#!{programs}/python\n{_COMMAND}",
        "security": f"#!{_PYTHON} -IS\n{(_RIG / 'security.py').read_text()}",
    }
    for name, script in scripts.items():
        (programs / name).write_text(script)
        (programs / name).chmod(0o755)
    return programs
