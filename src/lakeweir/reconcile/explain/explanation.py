"""The data that `weir explain` shows: differences, their causes and the largest items."""

from collections.abc import Iterable
from decimal import Decimal

from pydantic import computed_field

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row
from lakeweir.core.records import Exact, Value
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.queries import grouped
from lakeweir.reconcile.results import Rung, Verdict

_RUNG_OF_CAUSE: dict[str, Rung] = {
    Cause.DELIVERY_MISSING: Rung.SOURCE_TO_FILE,
    Cause.QUARANTINED: Rung.BRONZE_TO_SILVER,
    Cause.STALE_VERSION: Rung.BRONZE_TO_SILVER,
}


class Item(Value):
    key: str
    counterparty: str | None = None
    amount: Exact
    note: str | None = None
    places: tuple[str, ...] = ()
    """The source file and row of each line in the item."""


class Share(Value):
    """The part of a difference that has one cause."""

    cause: str
    amount: Exact
    count: int
    items: tuple[Item, ...]
    """The largest few of the `count` items with this cause."""


class Split(Value):
    """One check's difference, in rows or one currency, split by cause."""

    rung: Rung
    check_name: str
    status: Verdict
    currency: str | None
    left_name: str
    left: Exact | None
    right_name: str
    right: Exact | None
    shares: tuple[Share, ...]
    remarks: tuple[str, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def difference(self) -> Decimal | None:
        if self.left is None or self.right is None:
            return None
        return exact_sum([self.left, self.right.copy_negate()])

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unexplained(self) -> Decimal | None:
        """The part of the difference that no cause accounts for."""
        if self.difference is None:
            return None
        return exact_sum([self.difference, *(s.amount.copy_negate() for s in self.shares)])


class Explanation(Value):
    splits: tuple[Split, ...]
    first_failing_rung: Rung | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def look_first_at(self) -> Rung | None:
        """Return the lowest rung that fails, or that holds the real cause of a break."""
        business = (split for split in self.splits if split.rung == Rung.BUSINESS)
        rungs = {_RUNG_OF_CAUSE.get(share.cause) for split in business for share in split.shares}
        return next((rung for rung in Rung if rung in (*rungs, self.first_failing_rung)), None)


def shares_of(rows: Iterable[Row]) -> tuple[Share, ...]:
    """Build shares from the rows of `largest.sql`. Rows with the same key make one item."""
    shares = []
    for cause, own in grouped(rows, lambda row: row["cause"]).items():
        by_item = grouped(own, lambda row: (row["item"], row.get("counterparty")))
        items = tuple(
            Item(
                key=key,
                counterparty=counterparty,
                amount=lines[0]["amount"],
                note=lines[0]["note"],
                places=tuple(sorted(line["place"] for line in lines if line["place"])),
            )
            for (key, counterparty), lines in by_item.items()
        )
        amount, count = own[0]["total"], own[0]["items"]
        shares.append(Share(cause=cause, amount=amount, count=count, items=items))
    return tuple(sorted(shares, key=lambda share: (-abs(share.amount), share.cause)))
