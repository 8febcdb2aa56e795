"""The makers' own tools. The Makefile gives each an environment under .venv."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[3]
SCRIPTS = Path(__file__).with_name("scripts")


def environment(name):
    folder = ROOT / ".venv" / name
    assert (folder / ".ready").exists(), f"Run `make .venv/{name}/.ready` first."
    return folder


def ask(*command, given, **options):
    """JSON goes in, and JSON comes out."""
    done = subprocess.run(
        command, input=json.dumps(given), capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
