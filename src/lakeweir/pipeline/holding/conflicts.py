"""Without a version, nothing says which of two exports of a row is the newer.

Silver quarantines both, whichever came first. That takes the row's money out of the figures, so it
is a problem however few rows it concerns.
"""

from collections.abc import Iterator

from lakeweir.intake.causes import Cause
from lakeweir.intake.holds import Hold
from lakeweir.reconcile.queries import Queries

_REMEDY = (
    "If the later export is right, give the entity `version: _as_of` and deliver each export again "
    "with --as-of and --supersedes, or name a column that grows with each change as `version`. "
    "If it has every row, retire the earlier one instead."
)


def conflicting_exports(
    name: str, key: tuple[str, ...], queries: Queries
) -> Iterator[tuple[str, Hold]]:
    """Each pair of deliveries once, under the one that came later."""
    for row in queries.run("conflicts", entity=name, key=key):
        keys = f"{row['keys']:,} key{'s' * (row['keys'] > 1)}"
        yield (
            row["_delivery"],
            Hold(
                cause=Cause.CONFLICTING_EXPORT,
                file=row["_source_file"],
                row=row["first_row"],
                against=row["earlier"],
                detail=f"It gives other values than {row['earlier']} for {keys}, from row "
                f"{row['first_row']} of {row['_source_file']} on, and neither side's rows count",
                remedy=_REMEDY,
            ),
        )
