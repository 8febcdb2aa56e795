"""What an explanation is made of."""

from collections.abc import Iterable
from decimal import Decimal

from pydantic import computed_field

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row
from lakeweir.core.records import Exact, Value
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.results import Rung, Verdict

_LIES_ON: dict[str, Rung] = {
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
    """The files and rows that it is made of."""


class Share(Value):
    """The part of a difference that has one cause."""

    cause: str
    amount: Exact
    count: int
    items: tuple[Item, ...]
    """The largest of them."""


class Split(Value):
    """One difference: of rows, or of money in one currency. If not checked, it has no figures."""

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
        """The two sides are measured apart from the causes, so this is zero only if they add up."""
        if self.difference is None:
            return None
        return exact_sum([self.difference, *(s.amount.copy_negate() for s in self.shares)])


class Explanation(Value):
    splits: tuple[Split, ...]
    first_failing_rung: Rung | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def look_first_at(self) -> Rung | None:
        """A break can have its real cause on a lower rung, even one that does not fail."""
        business = (split for split in self.splits if split.rung == Rung.BUSINESS)
        rungs = {_LIES_ON.get(share.cause) for split in business for share in split.shares}
        return next((rung for rung in Rung if rung in (*rungs, self.first_failing_rung)), None)


def shares_of(rows: Iterable[Row]) -> tuple[Share, ...]:
    """From the rows of `largest.sql`. Rows with one key are one item with several places."""
    by_cause: dict[str, dict[tuple[str, str | None], list[Row]]] = {}
    for row in rows:
        item = row["item"], row.get("counterparty")
        by_cause.setdefault(row["cause"], {}).setdefault(item, []).append(row)
    shares = []
    for cause, items in by_cause.items():
        first = next(iter(items.values()))[0]
        listed = (
            Item(
                key=key,
                counterparty=counterparty,
                amount=lines[0]["amount"],
                note=lines[0]["note"],
                places=tuple(sorted(line["place"] for line in lines if line["place"])),
            )
            for (key, counterparty), lines in items.items()
        )
        shares.append(
            Share(cause=cause, amount=first["total"], count=first["items"], items=tuple(listed))
        )
    return tuple(sorted(shares, key=lambda share: (-abs(share.amount), share.cause)))
