"""The report's table of open breaks, each with its lines, masked."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from lakeweir.core.escaping import MASKED
from lakeweir.core.ports import Row, Store
from lakeweir.outputs.report.bounded import Bounded
from lakeweir.outputs.report.bridges import Bridges, Effect
from lakeweir.outputs.report.first_screen.owners import Owners
from lakeweir.outputs.report.mask import Mask, currency, cut
from lakeweir.project.load import Project
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching import BREAKS, Break, Line, with_decisions, with_lines

MOST_BREAKS = 10_000
_LINES_OF_A_SIDE = 2
# The place ends a note. What comes before it quotes the row.
_QUARANTINED_AT = re.compile(r".*, (.+ row \d+ in .+)", re.DOTALL)


@dataclass(frozen=True)
class OpenBreak:
    check: str
    key: str
    counterparty: str | None
    day: date | None
    cause: str
    meaning: str
    effect: Effect
    ours: Decimal
    theirs: Decimal
    difference: Decimal
    currency: str
    owner: str
    decided: str | None
    """A decision that no run has applied yet, without its author."""
    our_lines: str
    their_lines: str
    quarantined_at: str | None
    """The file and row of a quarantined row that has the break's key."""


@dataclass(frozen=True)
class BreakTable:
    project: Project
    gold: Gold
    bridges: Bridges
    mask: Mask
    owners: Owners

    def read(self, lake: Store, groups: Mapping[str, list[Row]]) -> Bounded[OpenBreak]:
        """Return the breaks of the checks in `groups`: those that are due first, largest first."""
        rows = (row for own in groups.values() for row in own)
        total = sum(row["items"] for row in rows if row["state"] in ("exception", "not_due"))
        queries, models = self.gold.queries, list(self.gold.models.values())
        if not total or BREAKS not in queries.tables:
            return Bounded((), total)
        largest = queries.run("largest_breaks", checks=list(groups), limit=MOST_BREAKS)
        found, is_all = [Break(**row) for row in largest], total <= MOST_BREAKS
        found = with_lines(found, self.project, lake, queries.warehouse, models, is_all=is_all)
        found = with_decisions(found, lake, self.project.business_checks)
        return Bounded(tuple(map(self._masked, found)), total)

    def _masked(self, item: Break) -> OpenBreak:
        check = self.project.business_checks[item.check_name]
        place = item.check_name, item.currency, item.counterparty, item.business_day
        held = _QUARANTINED_AT.fullmatch(item.note or "")
        return OpenBreak(
            check=item.check_name,
            key=self.mask.key(check, item.item_key),
            counterparty=self.mask.counterparty(check, item.counterparty),
            day=item.business_day,
            cause=item.cause,
            meaning=item.meaning(check),
            effect=self.bridges.effect_on(*place) if item.is_due else Effect.TIMING,
            ours=item.ours,
            theirs=item.theirs,
            difference=item.amount,
            currency=currency(item.currency) or "",
            owner=self.owners.of_check(check),
            decided=item.decided and _without_author(item.decided),
            our_lines=self._lines([line for line in item.lines if line.is_ours]),
            their_lines=self._lines([line for line in item.lines if not line.is_ours]),
            quarantined_at=held[1] if held else None,
        )

    def _lines(self, lines: list[Line]) -> str:
        said = [" · ".join(self._details(line)) for line in lines[:_LINES_OF_A_SIDE]]
        said = list(filter(None, said))
        return "; ".join(said) + "; and more lines" * bool(said and lines[_LINES_OF_A_SIDE:])

    def _details(self, line: Line) -> Iterator[str]:
        for column, text in line.shown.items():
            yield f"{column}: {cut(text) if self.mask.shows(line.table, [column]) else MASKED}"
        if line.place:
            yield line.place


def _without_author(decided: str) -> str:
    what = "Written off" if decided.startswith("written off") else "Matched"
    awaited = "approval" if decided.endswith("waits for approval") else "the next run"
    return f"{what}, waiting for {awaited}"
