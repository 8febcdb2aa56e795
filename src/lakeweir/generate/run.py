"""The `weir generate` command, which runs the project's synthetic data generators in parallel."""

import importlib
import importlib.machinery
import importlib.util
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Store
from lakeweir.core.records import digest
from lakeweir.generate.answers import AnswerKey
from lakeweir.generate.sender import Request, Sender
from lakeweir.ingest.ledger import Ledger
from lakeweir.project.load import Project

Generator = Callable[[Request, Sender], None]


@dataclass(frozen=True)
class Generated:
    as_of: datetime
    fingerprints: dict[str, str]
    rows: Counter[str]
    """Rows delivered, by entity."""
    rows_after_close: int


def generate(
    project: Project, landing: Store, lake: Store, *, rows: int, days: int, seed: int, plant: bool
) -> Generated:
    settings, folder = project.settings.generate, project.layout.generators
    if settings is None:
        raise UsageError("This project has no generators: weir.yml has no `generate`.")
    whole = Request(rows, days, seed, settings.start, project.settings.holidays, plant)
    total = sum(settings.shares.values())
    requests = {
        name: replace(whole, rows=round(rows * share / total))
        for name, share in settings.shares.items()
    }
    code = digest(
        [(f.relative_to(folder).as_posix(), f.read_bytes()) for f in sorted(folder.rglob("*.py"))]
    )
    fingerprints = {name: f"{name}:{digest(code, request)}" for name, request in requests.items()}
    for name, fingerprint in fingerprints.items():
        if Ledger(lake).fingerprint(name) not in (None, fingerprint):
            raise UsageError(
                f"This lake holds data that {name} made with other code, seed or size, and the two "
                "would not agree. Generate into a new project, or delete .weir/ and landing/."
            )
    generators = {name: _load(folder, name, code) for name in requests}
    shutil.rmtree(project.layout.after_close, ignore_errors=True)

    def run(name: str) -> Sender:
        with closing(AnswerKey(project.layout.answer_key, name, plant=plant)) as answers:
            sender = Sender(project, landing, answers, fingerprints[name])
            generators[name](requests[name], sender)
        return sender

    with ThreadPoolExecutor() as pool:
        senders = list(pool.map(run, requests))
    delivered = sum((sender.rows for sender in senders), Counter[str]())
    return Generated(whole.as_of, fingerprints, delivered, sum(s.rows_after_close for s in senders))


def _load(folder: Path, name: str, version: str) -> Generator:
    """Import a generator by path, in a package of its own, so that generators can share code."""
    package = f"weir_generators_{digest(folder, version)}"
    spec = importlib.machinery.ModuleSpec(package, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules.setdefault(package, importlib.util.module_from_spec(spec))
    importlib.invalidate_caches()
    found = importlib.util.find_spec(f"{package}.{name}")
    module = importlib.import_module(found.name) if found else None
    generator: Generator | None = getattr(module, "generate", None)
    if generator is None:
        raise UsageError(f"weir.yml names {name}, and generators/ has no {name} with a `generate`.")
    return generator
