"""What a delivery's values show of how they are written, gathered as its rows stream past."""

import pyarrow as pa

from lakeweir.intake.holds import Hold
from lakeweir.intake.profile import Profile
from lakeweir.project.rules import Entity
from lakeweir.records import digest


def evidence_options(entity: Entity) -> str:
    """A digest of the rules that the values are held against."""
    return digest(entity.file.date_order)


class Evidence:
    def __init__(self, entity: Entity) -> None:
        self._entity = entity
        self.holds: list[Hold] = []
        self.profile = Profile()

    def add(self, source: str, rows: pa.Table) -> None:
        pass
