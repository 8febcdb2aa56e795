"""Checking that a `weir sql` query only reads. This catches mistakes; grants are the defence."""

import sqlglot
from sqlglot import exp

from lakeweir.core.errors import UsageError
from lakeweir.core.ports import QueryError

_REACHING_OUT = ("http_request", "remote_query", "reflect", "try_reflect", "java_method")


def require_reading(sql: str) -> None:
    if "\\\n" in sql:  # Spark would carry a comment on to the next line, and sqlglot would not.
        raise UsageError("`weir sql` takes no line that ends in a backslash.")
    try:
        trees = [tree for tree in sqlglot.parse(sql, read="databricks") if tree]
    except sqlglot.errors.SqlglotError as error:
        raise QueryError(str(error).partition("\n")[0]) from error
    statements = [tree for tree in trees if not isinstance(tree, exp.Semicolon)]
    if (
        len(statements) != 1
        or not isinstance(statements[0], exp.Query | exp.Values | exp.Describe)
        or statements[0].find(exp.DML, exp.Into)
    ):
        raise UsageError("`weir sql` takes one query, and cannot change anything.")
    for call in statements[0].find_all(exp.Anonymous):
        if call.name.lower() in _REACHING_OUT:
            raise UsageError(f"`weir sql` only reads, and {call.name}() can do more than that.")
