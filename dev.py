"""Builds or tests this checkout, doing its own set-up first. It needs only Python 3.11 or later.

python3 dev.py build [OPTION...]   builds the site into site/
python3 dev.py serve [OPTION...]   serves it with live reload
python3 dev.py test [ARGUMENT...]  runs the tests, or with --quick those that take under a minute
python3 dev.py lint                runs ruff, mypy and import-linter
python3 dev.py benchmark [NAME...] measures speed and memory
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
TASKS = {
    "build": ([], [["studypress", "build"]]),
    "serve": ([], [["studypress", "serve"]]),
    "test": (["test"], [["pytest", "--numprocesses", "auto", "--maxprocesses", "4", "--dist", "loadgroup"]]),
    "lint": (["lint", "test"], [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]),
    "benchmark": ([], [["benchmarks"]]),
}


def run(module: str, *arguments: str) -> None:
    environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"}
    # import-linter cannot be run as a module.
    program = [PROGRAMS / module] if module == "lint-imports" else [PROGRAMS / "python", "-m", module]
    if status := subprocess.call([*program, *arguments], cwd=ROOT, env=environment):
        sys.exit(status)


def set_up(extras: list[str]) -> None:
    """Installs again only when the pins, the package's declaration or the checkout's place have changed."""
    declared = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    state = hashlib.sha256(declared + bytes(ROOT)).hexdigest()[:16]
    done = [ENVIRONMENT / f"installed-{state}-{part}" for part in ("studypress", *extras)]
    if all(mark.exists() for mark in done):
        return
    print("Setting up .venv, which takes a minute the first time.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    wanted = f".[{','.join(extras)}]" if extras else "."
    run("pip", "install", "--quiet", "--constraint", "constraints.txt", "--editable", wanted)
    for mark in done:
        mark.touch()


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this is the one file that an older Python may run
        sys.exit("studypress needs Python 3.11 or later.")
    if task not in TASKS:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    extras, commands = TASKS[task]
    set_up(extras)
    for command in commands:
        run(*command, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
