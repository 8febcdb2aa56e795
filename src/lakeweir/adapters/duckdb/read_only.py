"""Checking that a query for `weir sql` only reads, by DuckDB's own parse of it.

A read-only database protects its tables and no file: wherever a query may read, it may write.
"""

import json
import re
from typing import Any

import duckdb

from lakeweir.core.errors import UsageError

_ONLY_QUERIES = "`weir sql` takes one query, and cannot change anything."
# A `copy` may stand in a `with`, and the whole then counts as a select.
_READING_NODES = ("SELECT_NODE", "SET_OPERATION_NODE", "CTE_NODE", "RECURSIVE_CTE_NODE")
# Of the others, some write logs, and some run SQL that is given as text.
_READING_FUNCTIONS = re.compile(
    r"(read|parquet|duckdb|pragma)_\w+|glob|sniff_csv|range|generate_series|repeat|unnest"
    r"|json_each|json_tree|histogram|histogram_values|summary|pg_timezone_names"
)


def reading_query(connection: duckdb.DuckDBPyConnection, sql: str) -> str:
    """Return the SQL to run, or raise `UsageError` if it could do more than read."""
    kinds = [statement.type.name for statement in connection.extract_statements(sql)]
    if kinds not in (["SELECT"], ["MULTI"]):
        raise UsageError(_ONLY_QUERIES)
    to_run, to_check = _pivots(sql) if kinds == ["MULTI"] else (sql, sql)
    ((tree,),) = connection.execute("select json_serialize_sql(?)", [to_check]).fetchall()
    if json.loads(tree, object_hook=_require_reading)["error"]:
        raise UsageError(_ONLY_QUERIES)
    return to_run


def _require_reading(node: dict[str, Any]) -> dict[str, Any]:
    kind = node.get("type")
    if isinstance(kind, str) and kind.endswith("_NODE") and kind not in _READING_NODES:
        raise UsageError(_ONLY_QUERIES)
    if kind == "TABLE_FUNCTION":
        name = node["function"]["function_name"]
        if not _READING_FUNCTIONS.fullmatch(name):
            raise UsageError(f"`weir sql` only reads, and {name}() is not known to do only that.")
    return node


def _pivots(sql: str) -> tuple[str, str]:
    """Return a PIVOT query as (SQL to run, SQL to check), the latter with dummy pivot values.

    To find the values, DuckDB makes several statements of it, and shows no parse of those.
    """
    import sqlglot
    from sqlglot import exp

    try:
        tree = sqlglot.parse_one(sql, read="duckdb")
    except sqlglot.errors.SqlglotError as error:
        raise UsageError(f"{_ONLY_QUERIES} For a pivot, list its values with `in`.") from error
    to_run = tree.sql("duckdb", comments=False)
    for pivot in list(tree.find_all(exp.Pivot)):
        for column in [] if pivot.unpivot or pivot.fields else list(pivot.expressions):
            if not isinstance(column, exp.In):
                column.replace(column.isin("any"))
    return to_run, tree.sql("duckdb", comments=False)
