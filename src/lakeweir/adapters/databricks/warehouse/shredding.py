"""Deleting the files of a Delta table that hold its deleted and replaced rows."""

from lakeweir.adapters.databricks.warehouse.quoting import relation, render
from lakeweir.adapters.databricks.warehouse.statements import Statements

_RETENTION = "delta.deletedFileRetentionDuration"
_BEFORE = "weir.retentionBefore"
"""Holds the table's own retention while that is lowered, so that a kill does not lose it."""
_UNSET = "default"


def shred_table(statements: Statements, table: str) -> None:
    """Rewrite the files that have soft-deleted rows, and delete all that are no longer current.

    A SQL warehouse refuses a `vacuum` that retains less than the table's own property says.
    """

    def alter(properties: dict[str, str] | list[str]) -> None:
        statements.run(render("properties", table=table, properties=properties))

    name = relation(table)
    found = {row["key"]: row["value"] for row in statements.run(f"show tblproperties {name}")}
    before = found.get(_BEFORE) or found.get(_RETENTION, _UNSET)
    statements.run(f"reorg table {name} apply (purge)")
    alter({_RETENTION: "interval 0 hours", _BEFORE: before})
    try:
        statements.run(f"vacuum {name}")
    finally:
        if before != _UNSET:
            alter({_RETENTION: before})
        alter([_RETENTION, _BEFORE] if before == _UNSET else [_BEFORE])
