"""Where a run gets its deliveries from."""

from dataclasses import dataclass
from typing import Protocol

from lakeweir.core.ports import Clock, Store
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.ingest.sweep import Intake, Meanwhile, Progress
from lakeweir.ingest.sweep_result import Swept
from lakeweir.project.load import Project


class Feed(Protocol):
    def take_in(self, run_id: str, progress: Progress) -> Swept:
        """Verify what is in landing."""

    def includes(self, accepted: Accepted) -> bool:
        """Whether the tables are to hold this delivery. What they hold already, they keep."""

    def has_more(self) -> bool:
        """Whether another batch follows, so that the whole ladder can wait for it."""


@dataclass(frozen=True)
class Everything:
    """A laptop's: all that there is, in one batch."""

    project: Project
    landing: Store
    lake: Store
    clock: Clock
    meanwhile: Meanwhile = lambda: None

    def take_in(self, run_id: str, progress: Progress) -> Swept:
        intake = Intake(self.project, self.landing, self.lake, self.clock, run_id)
        return intake.sweep(progress, self.meanwhile)

    def includes(self, accepted: Accepted) -> bool:
        return True

    def has_more(self) -> bool:
        return False
