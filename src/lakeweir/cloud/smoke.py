"""The separate project, lake and catalog on which `weir smoke` runs the real Functions and job."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Draft, Entry, Store
from lakeweir.guard.generation import Generation

SMOKE_PROJECT = Path(__file__).parent / "smoke_project"
SMOKE = "_smoke"
"""The folder, in each container, that holds one folder for each test, named by a UUID."""


def smoke_environment(env: CloudEnvironment, test: str) -> CloudEnvironment:
    folder = f"{SMOKE}/{test}/"
    return replace(
        env,
        settings=env.settings.model_copy(update={"export": False, "real_data": True}),
        landing=_Folder(env.landing, folder),
        lake=_Folder(env.lake, folder),
        export=_Folder(env.export, folder),
        budget=None,
        unlisted={},
    )


def smoke_generation(generation: Generation, test: str) -> Generation:
    if generation.smoke_catalog is None:
        raise UsageError("The generation record names no `smoke_catalog`. `weir deploy` adds one.")
    lake_url = f"{generation.lake_url}/{SMOKE}/{test}"
    return generation.changed(catalog=generation.smoke_catalog, lake_url=lake_url, replaces=None)


def split_smoke(path: str) -> tuple[str | None, str]:
    """Split a landing path into (smoke test id, path within it), or return (None, path)."""
    found = re.fullmatch(f"{SMOKE}/([0-9a-f]{{32}})/(.+)", path)
    return (found[1], found[2]) if found else (None, path)


@dataclass(frozen=True)
class _Folder:
    """A view of one folder of a store, as a store of its own."""

    store: Store
    prefix: str = ""

    def list(self, folder: str = "", *, deep: bool = True) -> Iterator[Entry]:
        entries = self.store.list((self.prefix + folder).rstrip("/"), deep=deep)
        return map(self._inside, entries)

    def stat(self, path: str) -> Entry | None:
        entry = self.store.stat(self.prefix + path)
        return entry and self._inside(entry)

    def open(self, entry: Entry) -> BinaryIO:
        return self.store.open(self._outside(entry))

    def draft(self, path: str) -> Draft:
        return self.store.draft(self.prefix + path)

    def delete(self, entry: Entry) -> None:
        self.store.delete(self._outside(entry))

    def _inside(self, entry: Entry) -> Entry:
        return replace(entry, path=entry.path.removeprefix(self.prefix))

    def _outside(self, entry: Entry) -> Entry:
        return replace(entry, path=self.prefix + entry.path)


class WithoutSmoke(_Folder):
    def list(self, folder: str = "", *, deep: bool = True) -> Iterator[Entry]:
        entries = self.store.list(folder, deep=deep)
        return (each for each in entries if folder or split_smoke(each.path)[0] is None)
