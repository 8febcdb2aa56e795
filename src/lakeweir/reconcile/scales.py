"""Amounts from several tables in one column, with no decimal place lost.

In a union of decimal(38, 2), which is what a sum gives, and decimal(18, 3), both engines keep two
places and round silently.
"""

import re
from collections.abc import Iterable

from lakeweir.reconcile.queries import Queries


def scale_of(kind: str) -> int | None:
    """None for a type that is not an exact number."""
    found = re.fullmatch(r"decimal\(\d+, ?(\d+)\)|\w*int|integer", kind)
    return int(found[1] or 0) if found else None


def finest_type(types: Iterable[str]) -> str | None:
    """The type to cast them all to. None if they have one scale already, or one is not exact."""
    scales = set(map(scale_of, types))
    is_needed = len(scales) > 1 and None not in scales
    return f"decimal(38, {max(scale or 0 for scale in scales)})" if is_needed else None


def at_one_scale(queries: Queries, *amounts: tuple[str, str]) -> list[str]:
    """Takes each amount as its table and its SQL."""
    common = finest_type(queries.types_of(table, [sql])[0] for table, sql in amounts)
    return [f"cast({sql} as {common})" if common else sql for _, sql in amounts]
