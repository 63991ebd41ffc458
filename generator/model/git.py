"""Runs git."""

import shutil
import subprocess
from pathlib import Path


def git(folder: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    """None if git is not there, or says no."""
    if not shutil.which("git"):
        return None
    command = ["git", "-C", str(folder), "--literal-pathspecs", *arguments]
    done = subprocess.run(command, input=given, capture_output=True, check=False)
    return done.stdout if done.returncode == 0 else None


def listed_files(folder: Path, *options: str) -> list[str]:
    """By path from the folder. Without options, those that git tracks."""
    return (git(folder, "ls-files", "-z", *options) or b"").decode(errors="replace").split("\0")[:-1]
