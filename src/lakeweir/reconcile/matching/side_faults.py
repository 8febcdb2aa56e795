"""Finding which part of a check's declaration the engine refuses."""

from collections.abc import Iterator, Sequence

from lakeweir.core.errors import suggest
from lakeweir.core.ports import QueryError
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.matching.sides import SideSql
from lakeweir.reconcile.queries import Queries


def side_fault(
    name: str, check: BusinessCheck, sides: Sequence[SideSql], queries: Queries
) -> str | None:
    """Tries each part by itself, and names the first that fails."""
    for which, declared, side in zip(
        ("ours", "theirs"), (check.ours, check.theirs), sides, strict=True
    ):
        words = {
            "key": [part.column for part in declared.key],
            "amount": [declared.amount],
            "currency": [declared.currency],
            "day": [declared.day],
            "per": [declared.per or check.per or ""],
        }
        for part, table, sql, where in _parts(side):
            try:
                queries.run("side_part", table=table, part=part, sql=sql, where=where)
            except QueryError as error:
                why = str(error).partition("\n")[0].split(" Error: ", 1)[-1]
                columns = [c for c in queries.tables.get(table, ()) if not c.startswith("_")]
                for word in words.get(part, ()):
                    if word.isidentifier() and word.lower() not in map(str.lower, columns):
                        why = f"no column {word!r}; {suggest(word, columns)}"
                        break
                return f"{name}.{which}.{part}, over {table}: {why}"
    return None


def _parts(side: SideSql) -> Iterator[tuple[str, str, str, str | None]]:
    yield "from", side.table, "1", None
    yield "where", side.table, "1", side.where
    parts = {"amount": side.amount, "currency": side.currency, "day": side.day, "per": side.per}
    for part, sql in (parts | {"key": side.item_key}).items():
        yield part, side.table, sql, side.where
    for upstream in side.upstream:
        yield "upstream", f"set_aside.{upstream.entity}", upstream.item_key, upstream.where
