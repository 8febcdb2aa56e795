"""A column of money that the entity's other files fill, and of which only the header is left."""

from collections.abc import Iterator, Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import computed_from, source_columns
from lakeweir.ingest.holds.profile import Filled
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import Entity

_AS_A_RULE = 0.9
_CHANCE = 0.01
_MANY_ROWS = 50

Column = Sequence[tuple[str, Filled]]


def emptied_amounts(entity: Entity, columns: Sequence[Column]) -> Iterator[tuple[str, Hold]]:
    # A file of only credits has no debits, and its money is in a column that is often empty.
    sparse = (c for c in columns if any(each.filled < each.count for _, each in c))
    has_other_money = {(d, each.file) for column in sparse for d, each in column if each.is_paid}
    main = source_columns(entity, [*entity.money_columns][:1])
    main += [name for name in computed_from(entity) if entity.columns[name].type == "text"]
    for column in columns:
        having = [(delivery, each) for delivery, each in column if each.is_paid]
        known = {name for _, each in having for name in each.undeclared}
        rows, share = sum(each.count for _, each in having), _share(having)
        # A fee or a discount may well be in all of a few rows, and then in none.
        is_due = (
            share >= _AS_A_RULE
            if column[0][1].column in main
            else share == 1 and rows >= _MANY_ROWS
        )
        blank = (rows * (1 - share) + 1) / (rows + 2)
        for delivery, each in column if is_due else ():
            # Zeros may be voided invoices, unless a new column has come with them.
            may_be_void = entity.kind != "snapshot" and known.issuperset(each.undeclared)
            are_true_zeros = each.filled and may_be_void
            is_explained = (
                each.is_paid or are_true_zeros or (delivery, each.file) in has_other_money
            )
            if not is_explained and blank**each.count < _CHANCE:
                other, usual = having[0]
                detail = f"has nothing in {each.count:,} rows, unlike in {usual.file} of {other}"
                remedy = f"Have the file exported with {each.column} filled in."
                yield delivery, each.hold(Cause.SCHEMA_DRIFT, detail, remedy, other)


def _share(column: Column) -> float:
    return sum(each.filled for _, each in column) / (sum(each.count for _, each in column) or 1)
