"""Lists open breaks, and finds those that a person names in order to match or accept them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Warehouse
from lakeweir.project.rules.business import BusinessCheck, Causes
from lakeweir.reconcile.matching.decisions import KEYLESS
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung, Verdict

_MEANINGS = {
    "not_due": Cause.NOT_DUE.meaning,
    "only_ours": Cause.ONLY_OURS.meaning,
    "only_theirs": Cause.ONLY_THEIRS.meaning,
    "theirs_less": "The other side has less than we do.",
    "theirs_more": "The other side has more than we do.",
    "theirs_repeated": "The other side has our amount several times.",
    "opposite_sign": "The two sides have it with opposite signs.",
}


@dataclass(frozen=True)
class Line:
    """One line of either side that belongs to a break."""

    is_ours: bool
    table: str
    day: date | None
    amount: Decimal | None
    place: str | None
    """Its file, row and delivery, if its table has those."""
    shown: Mapping[str, str]
    """The columns that the side lists under `show`. They are not masked."""
    texts: Mapping[str, str]
    """Those, and all other text columns, for finding similar lines."""


@dataclass(frozen=True)
class Break:
    """A row of `ops.reconciliation_breaks`. Its `amount` is ours less theirs."""

    check_name: str
    item_key: str
    business_day: date | None
    cause: str
    amount: Decimal
    currency: str | None
    age_days: int | None
    is_due: bool
    counterparty: str | None
    ours: Decimal
    theirs: Decimal
    note: str | None
    place: str | None = None
    """The file and row of a line without a key. A table built by 0.1.0 has no places."""
    lines: tuple[Line, ...] = ()
    """Empty until `with_lines` has fetched them."""
    decided: str | None = None
    """A decision that no run has applied yet, such as "matched by ada". See `with_decisions`."""
    user_note: str | None = None
    assignee: str | None = None
    """This and `user_note` are what a person wrote in a workbook. See `with_notes`."""

    def meaning(self, check: BusinessCheck | None) -> str:
        return meaning_of(self.cause, check)


def meaning_of(cause: str, check: BusinessCheck | None) -> str:
    """Say in plain words what a cause means, also where the check has named that itself."""
    causes = check.causes if check else Causes()
    named = causes.model_dump() | {"opposite_sign": causes.for_opposite_sign}
    kinds = {kind for kind, code in named.items() if code == cause}
    if len(kinds) == 1:
        return _MEANINGS[kinds.pop()]
    if not (usual := Cause.lookup(cause)) and kinds & {"only_ours", "only_theirs"}:
        return "One side lacks it, or has another amount."
    return (usual or Cause.AMOUNT_MISMATCH).meaning


def open_breaks(
    warehouse: Warehouse,
    filters: Mapping[str, object],
    keys: Sequence[str] = (),
    limit: int | None = None,
) -> list[Break]:
    """Return the open breaks, oldest due ones first. A filter whose value is None is ignored."""
    given = {column: value for column, value in filters.items() if value is not None}
    sql = Queries(warehouse).render("open_breaks", filters=given, keys=keys, limit=limit)
    return [Break(**row) for row in warehouse.query(sql, list(given.values()))]


def unchecked(ladder: Sequence[Result], checks: Sequence[str] = ()) -> dict[str, str]:
    """Return why each unchecked business check has no result, among `checks` or else all."""
    results = {result.check_name: result for result in ladder if result.rung == Rung.BUSINESS}
    return {
        name: results[name].detail if name in results else "no `weir run` has come to it yet"
        for name in checks or results
        if name not in results or results[name].status == Verdict.NOT_CHECKED
    }


def named_breaks(
    warehouse: Warehouse, check: str, keys: Sequence[str], counterparty: str | None
) -> list[Break]:
    """Return the breaks with those keys, in order. A keyless line may be named by file and row."""
    filters = {"check_name": check, "counterparty": counterparty}
    found = open_breaks(warehouse, filters, keys)
    if any(map(KEYLESS.match, set(keys) - {row.item_key for row in found})):
        found = open_breaks(warehouse, filters)
    by_name = defaultdict(list)
    for row in found:
        for name in {row.item_key, _by_place(row)}:
            by_name[name].append(row)
    named: dict[int, Break] = {}
    for key in keys:
        rows = by_name[key]
        if not rows:
            under = "" if counterparty is None else f" under {counterparty!r}"
            raise UsageError(
                f"{check} has no open break {key!r}{under}. `weir break list {check}` shows them."
            )
        if len(items := {row.item_key for row in rows}) > 1:
            raise UsageError(f"{key!r} could be {listed(items)}. Name one by that key.")
        if len(parties := {row.counterparty for row in rows}) > 1:
            raise UsageError(
                f"{key!r} is open under {listed(parties)}. Pick one with --counterparty."
            )
        named |= {id(row): row for row in rows}
    return list(named.values())


def _by_place(row: Break) -> str | None:
    keyless = KEYLESS.match(row.item_key)
    return keyless[0] + row.place if keyless and row.place else None


def listed(names: Iterable[str | None]) -> str:
    return " and ".join(sorted(repr(name or "") for name in names))
