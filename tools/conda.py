"""Installs pinned programs from conda-forge into one folder, with no conda and no root.

python -m tools.conda requirements/postgres.txt .venv/postgres
"""

import argparse
import asyncio
import os
from pathlib import Path

import rattler


async def install(pinned: Path, home: Path) -> None:
    pins = [line for line in pinned.read_text().splitlines() if not line.startswith("#")]
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], pins, virtual_packages=machine)
    await rattler.install(packages, home.resolve(), show_progress=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.conda")
    parser.add_argument("pins", type=Path, help="A file with one name=version to a line.")
    parser.add_argument("home", type=Path, help="The folder to install into.")
    given = parser.parse_args()
    asyncio.run(install(given.pins, given.home))
    os._exit(0)  # rattler's threads can crash the interpreter while it shuts down.
