"""Totals that may be of more than one table: of a workbook's sheets, or of a delivery's files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from lakeweir.ingest.ledger.hold import Hold


@dataclass(frozen=True)
class GrandTotal:
    hold: Hold
    """For when the records do not add up to it."""
    stated: Sequence[Decimal]
    beside: Sequence[Decimal] = ()
    """On a sheet that is not read: all figures of that sheet."""

    def disagrees(self, sums: Collection[Decimal]) -> bool:
        """A sheet of its own may be about anything, so it counts only where it comes close."""

        def is_met(figure: Decimal) -> bool:
            return any(abs(figure - total) <= Decimal("0.005") for total in sums)

        if not self.beside:
            return not all(map(is_met, self.stated))
        is_near = any(5 * abs(f - total) < abs(f) for f in self.stated for total in sums)
        return is_near and not any(is_met(figure) for figure in self.beside if figure)
