"""The Makefile's targets, run on a folder of the test's and with nothing installed anew."""

import os
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]
_SET_UP = (".venv/.ready", ".venv/infra/.ready", ".venv/scan/.ready")


def make(*arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    return subprocess.run(
        ["make", "--silent", *(f"--assume-old={file}" for file in _SET_UP), *arguments],
        cwd=CHECKOUT,
        env=inherited | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def path_with(folder, **scripts):
    """A PATH on which each of these names is a shell script."""
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def git(folder, *arguments):
    author = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgsign=no"]
    subprocess.run(["git", *author, *arguments], cwd=folder, check=True, capture_output=True)
