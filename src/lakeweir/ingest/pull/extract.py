"""What a reader of an API or a database is asked for, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lakeweir.core.records import Value
from lakeweir.ingest.manifest import ManifestTotal
from lakeweir.ingest.pull.secrets import Secrets
from lakeweir.project.rules.entities import Entity

Position = datetime | int
"""A value of the incremental column. A time has an offset only if the source gives one."""


class Behind(Value):
    """How many rows lay before the next window. If there are more, some came too late for it."""

    before: Position
    rows: int


@dataclass(frozen=True)
class Window:
    entity: Entity
    since: Position | None
    """Every row at or after this is wanted, and the overlap is already in it. None is all."""
    folder: Path
    """Empty, and removed afterwards."""
    secrets: Secrets
    behind: Behind | None
    next_since: Callable[[Position | None], Position | None]
    """Where the next window will start, given the newest position of this one."""


@dataclass(frozen=True)
class Extract:
    """The whole window. A reader that cannot vouch for that raises instead."""

    file: Path
    rows: int
    newest: Position | None = None
    totals: tuple[ManifestTotal, ...] = ()
    behind: Behind | None = None
    is_senders_count: bool = True
    """False where the source gave no count, or another, so that `rows` is only our own."""
