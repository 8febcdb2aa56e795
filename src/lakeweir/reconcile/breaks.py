"""Open breaks, as people look at them and decide about them."""

from collections.abc import Mapping, Sequence

from lakeweir.errors import UsageError
from lakeweir.ports import Row, Warehouse
from lakeweir.reconcile.queries import Queries


def open_breaks(
    warehouse: Warehouse,
    filters: Mapping[str, object],
    keys: Sequence[str] = (),
    limit: int | None = None,
) -> list[Row]:
    """The oldest that are due come first. A filter that is None lets everything through."""
    given = {column: value for column, value in filters.items() if value is not None}
    sql = Queries(warehouse).render("open_breaks", filters=given, keys=keys, limit=limit)
    return warehouse.query(sql, list(given.values()))


def named_breaks(warehouse: Warehouse, check: str, keys: Sequence[str]) -> list[Row]:
    found = open_breaks(warehouse, {"check_name": check}, keys)
    if absent := [key for key in keys if all(row["item_key"] != key for row in found)]:
        raise UsageError(
            f"{check} has no open break {absent[0]!r}. `weir break list {check}` shows them."
        )
    return found


def require_matchable(breaks: Sequence[Row]) -> None:
    if len({row["item_key"] for row in breaks}) < 2:
        raise UsageError("Name at least two items to match.")
    if len(currencies := {row["currency"] for row in breaks}) > 1:
        listed = " and ".join(sorted(map(str, currencies)))
        raise UsageError(f"These are in {listed}, and currencies are never added together.")
