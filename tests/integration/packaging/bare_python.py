"""A Python that has only the packages it is given.

Tests reach no registry, so those are linked from the tests' own environment, file by file: several
packages share `azure/`, `databricks/` and `dbt/`. `test_pins.py` shows that the versions agree.
"""

import csv
import subprocess
import venv
from importlib.metadata import distribution, requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


class BarePython:
    def __init__(self, folder, names):
        venv.create(folder, symlinks=True)
        self.folder, self.executable = folder, folder / "bin/python"
        (self.packages,) = folder.glob("lib/python*/site-packages")
        link(names, self.packages)

    def run(self, *arguments, **settings):
        """With no environment variables but the settings."""
        return subprocess.run(
            [self.executable, *arguments],
            cwd=self.folder,
            env={name: str(value) for name, value in {"HOME": self.folder, **settings}.items()},
            capture_output=True,
            text=True,
            timeout=300,
        )


def link(names, folder):
    for installed in map(distribution, names):
        for path, *_ in csv.reader(installed.read_text("RECORD").splitlines()):
            if not path.startswith(".."):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                if not (folder / path).is_symlink():
                    (folder / path).symlink_to(installed.locate_file(path))


def applying(requirements):
    """The names of those whose markers hold here."""
    return {name for name, _ in _applying(requirements)}


def with_dependencies(requirements):
    found, waiting = set(), set(_applying(requirements))
    while waiting:
        found.add(package := waiting.pop())
        name, extras = package
        waiting |= set(_applying(requires(name) or (), extras)) - found
    return {name for name, _ in found}


def _applying(requirements, extras=()):
    for each in map(Requirement, requirements):
        if not each.marker or any(each.marker.evaluate({"extra": e}) for e in ("", *extras)):
            yield canonicalize_name(each.name), frozenset(each.extras)
