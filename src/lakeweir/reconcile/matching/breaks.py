"""Lists open breaks, and finds those that a person names in order to match or accept them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Row, Warehouse
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.matching.decisions import KEYLESS
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung, Verdict


def open_breaks(
    warehouse: Warehouse,
    filters: Mapping[str, object],
    keys: Sequence[str] = (),
    limit: int | None = None,
) -> list[Row]:
    """Return the open breaks, oldest due ones first. A filter whose value is None is ignored."""
    given = {column: value for column, value in filters.items() if value is not None}
    sql = Queries(warehouse).render("open_breaks", filters=given, keys=keys, limit=limit)
    return warehouse.query(sql, list(given.values()))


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
) -> list[Row]:
    """Return the breaks with those keys, in order. A keyless line may be named by file and row."""
    filters = {"check_name": check, "counterparty": counterparty}
    found = open_breaks(warehouse, filters, keys)
    if any(map(KEYLESS.match, set(keys) - {row["item_key"] for row in found})):
        found = open_breaks(warehouse, filters)
    by_name = defaultdict(list)
    for row in found:
        for name in {row["item_key"], _by_place(row)}:
            by_name[name].append(row)
    named: dict[int, Row] = {}
    for key in keys:
        rows = by_name[key]
        if not rows:
            under = "" if counterparty is None else f" under {counterparty!r}"
            raise UsageError(
                f"{check} has no open break {key!r}{under}. `weir break list {check}` shows them."
            )
        if len(items := {row["item_key"] for row in rows}) > 1:
            raise UsageError(f"{key!r} could be {_listed(items)}. Name one by that key.")
        if len(parties := {row["counterparty"] for row in rows}) > 1:
            raise UsageError(
                f"{key!r} is open under {_listed(parties)}. Pick one with --counterparty."
            )
        named |= {id(row): row for row in rows}
    return list(named.values())


def places_of(breaks: Iterable[Row]) -> dict[str, str]:
    """Return the file and row of each keyless break. A table built by 0.1.0 has no places."""
    return {row["item_key"]: row["place"] for row in breaks if row.get("place")}


def _by_place(row: Row) -> str | None:
    keyless = KEYLESS.match(row["item_key"])
    return keyless[0] + row["place"] if keyless and row.get("place") else None


def require_matchable(breaks: Sequence[Row], check: BusinessCheck) -> None:
    if len({row["item_key"] for row in breaks}) < 2:
        raise UsageError("Name at least two items to match.")
    if len(currencies := {row["currency"] for row in breaks}) > 1:
        listed = " and ".join(sorted(map(str, currencies)))
        raise UsageError(f"These are in {listed}, and currencies are never added together.")
    parties = {row["counterparty"] for row in breaks}
    if len(parties if check.compares_counterparties else parties - {None}) > 1:
        raise UsageError(
            f"These are under {_listed(parties)}, and one counterparty's money never settles "
            "another's. Have the wrong one corrected, or accept each."
        )


def _listed(parties: set[str | None]) -> str:
    return " and ".join(sorted(repr(party or "") for party in parties))
