"""The result of a run, kept apart so that commands can print it without importing an engine."""

from dataclasses import dataclass, field

from lakeweir.ingest.sweep_result import Swept
from lakeweir.reconcile.changes import Changes
from lakeweir.transform.results import Step


@dataclass(frozen=True)
class Outcome:
    run_id: str | None
    """None when there was nothing to do."""
    swept: Swept
    built: tuple[Step, ...] = ()
    verified_before: int = 0
    """How many of the loaded deliveries an Azure Function had already verified."""
    changes: Changes = field(default_factory=Changes)
