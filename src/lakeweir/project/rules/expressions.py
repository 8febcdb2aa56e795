"""Parse conditions and `compute`, allowing only SQL that DuckDB and Databricks treat alike."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import exp

from lakeweir.core.errors import suggest
from lakeweir.project.rules.entities import Entity, Type
from lakeweir.project.rules.expression_types import (
    FUNCTIONS,
    OPERATIONS,
    family_of,
    require_like_with_like,
)

_PORTABLE = (
    *OPERATIONS,
    *(exp.Column, exp.Identifier, exp.Literal, exp.Null, exp.Paren, exp.Case, exp.If, exp.DPipe),
    *(exp.Cast, exp.DataType, exp.Interval, exp.Var),
)
_FUNCTION_NAMES = ", ".join(sorted(function.sql_name().lower() for function in FUNCTIONS))


@dataclass(frozen=True)
class Expression:
    tree: exp.Expr
    family: str | None
    """The type of its result: text, number, boolean or time. None if that cannot be told."""

    @property
    def columns(self) -> list[str]:
        found = self.tree.find_all(exp.Column, bfs=False)
        return list(dict.fromkeys(column.name for column in found))

    @property
    def is_plain_sum(self) -> bool:
        """Whether it only adds and subtracts, so that one empty column empties the result."""
        plain = (exp.Add, exp.Sub, exp.Neg, exp.Paren, exp.Column, exp.Identifier)
        return all(isinstance(node, plain) for node in self.tree.walk())


def parse_expression(text: str, types: Mapping[str, Type]) -> Expression:
    try:
        trees = [tree for tree in sqlglot.parse(text, dialect="duckdb") if tree]
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        raise ValueError(f"{text!r} is not a SQL expression") from error
    if len(trees) != 1:
        raise ValueError(f"{text!r} is not one SQL expression")
    try:
        return _checked(trees[0], types)
    except RecursionError as error:
        raise ValueError(
            "is too long a chain; compute its parts as columns of their own"
        ) from error


class UnknownColumnError(ValueError):
    def __init__(self, column: exp.Column, hint: str) -> None:
        super().__init__(f"no column {column.sql()}; {hint}")
        self.column = column.name.lower()


def _checked(tree: exp.Expr, types: Mapping[str, Type]) -> Expression:
    for node in tree.walk():
        node.comments = None
        if why := _why_not_portable(node):
            raise ValueError(node.sql(dialect="duckdb") + why)
    for column in tree.find_all(exp.Column):
        if column.table or column.name.lower() not in types:
            hint = "text goes in 'single quotes'; " if column.this.args.get("quoted") else ""
            raise UnknownColumnError(column, hint + suggest(column.name, types))
        column.set("this", exp.Identifier(this=column.name.lower(), quoted=False))
    for node in tree.walk():
        require_like_with_like(node, types)
    return Expression(tree, family_of(tree, types))


def inputs(entity: Entity, text: str) -> list[str]:
    """Return the columns that an expression reads, and those that they are computed from."""
    names = list(_columns_of(text, tuple(entity.types.items())))
    computes = (entity.columns[name].compute for name in names)
    return list(dict.fromkeys(names + [n for c in computes if c for n in inputs(entity, c)]))


@cache
def _columns_of(text: str, types: tuple[tuple[str, Type], ...]) -> tuple[str, ...]:
    # Cached, since reading one small file asks for them several times.
    return tuple(parse_expression(text, dict(types)).columns)


def with_empty_as_text(entity: Entity, text: str) -> str | None:
    """Rewrite an expression so that null text compares as '', or return None if it is the same."""
    tree = parse_expression(text, entity.types).tree
    compared = (c for c in tree.find_all(exp.Column) if not c.find_ancestor(exp.Is, exp.Coalesce))
    optional = [
        c for c in compared if entity.types[c.name] == "text" and not entity.is_required(c.name)
    ]
    for column in optional:
        column.replace(exp.Coalesce(this=column.copy(), expressions=[exp.Literal.string("")]))
    return tree.sql(dialect="duckdb") if optional else None


def addends(entity: Entity, name: str) -> list[str]:
    """Return the money columns that a computed amount adds unconverted, which share its currency.

    A product may convert, and an expression that reads a currency column is left to mind it.
    """
    column = entity.columns[name]
    if column.type != "money" or not column.compute:
        return []
    parsed = parse_expression(column.compute, entity.types)
    if not set(parsed.columns).isdisjoint(entity.currency_columns):
        return []
    taken = (
        node.name
        for node in parsed.tree.find_all(exp.Column, bfs=False)
        if not node.find_ancestor(exp.Mul, exp.Div, exp.Sign, exp.Predicate)
    )
    return [name for name in dict.fromkeys(taken) if name in entity.money_columns]


def _why_not_portable(node: exp.Expr) -> str | None:
    if not isinstance(node, _PORTABLE):
        return f" is not supported in rules; use operators, case, and {_FUNCTION_NAMES}"
    if isinstance(node, exp.Cast) and not _is_safe_cast(node):
        return " could round or fail; declare the column with that type instead"
    if isinstance(node, exp.Like | exp.ILike) and "\\" in node.expression.sql():
        return ": the engines read a backslash in `like` differently"
    if isinstance(node, exp.Literal) and node.is_number and re.search("[eE]", node.name):
        return " would be a float; write the number out"
    return None


def _is_safe_cast(cast: exp.Cast) -> bool:
    return cast.to.is_type("text", "varchar", "date") or (
        cast.to.is_type("timestamp", "timestampntz") and cast.this.is_string
    )
