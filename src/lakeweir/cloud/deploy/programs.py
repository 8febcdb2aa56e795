"""Runs Terraform, pip, and the Azure and Databricks CLIs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from lakeweir.core.errors import ServiceError, UsageError


def require_programs(*names: str) -> None:
    if missing := [name for name in names if not shutil.which(name)]:
        raise UsageError(f"Not installed: {', '.join(missing)}. `weir doctor` says how to get it.")


def run_program(
    command: Sequence[str | Path],
    folder: Path,
    environment: Mapping[str, str] | None = None,
    log: Path | None = None,
    timeout_seconds: float | None = None,
) -> str:
    """Run a program, and return its output. That goes to a file, as Ctrl-C would close a pipe."""
    name, *arguments = map(str, command)
    with (
        log.open("w+b") if log else tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        process = subprocess.Popen(
            [shutil.which(name) or name, *arguments],
            cwd=folder,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        )
        try:
            process.wait(timeout_seconds)
        except subprocess.TimeoutExpired as late:
            process.kill()
            process.wait()
            raise ServiceError(
                f"`{name} {arguments[0]}` did not finish in {late.timeout / 60:g} minutes."
            ) from late
        except KeyboardInterrupt:
            process.wait()  # It was interrupted too, and Terraform has its state to save.
            raise
        stream = errors if process.returncode and errors.tell() else output
        stream.seek(0)
        text = stream.read().decode(errors="replace")
    if process.returncode:
        raise ServiceError(f"`{name} {arguments[0]}` failed:\n\n{text.strip()}\n")
    return text
