"""Conditions and `compute`: the part of SQL that means the same on DuckDB and on Databricks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from lakeweir.errors import suggest
from lakeweir.project.rules import NUMBERS, Entity, Type

_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.NullSafeEQ, exp.NullSafeNEQ)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg)
_TRUTHS = (
    *_COMPARISONS,
    *(exp.And, exp.Or, exp.Not, exp.Is, exp.In, exp.Between, exp.Like, exp.ILike),
    *(exp.Boolean, exp.StartsWith, exp.EndsWith),
)
_NUMBER_FUNCTIONS = (exp.Abs, exp.Round, exp.Sign, exp.Length, exp.Year, exp.Month, exp.Day)
_TEXT_FUNCTIONS = (exp.Upper, exp.Lower, exp.Trim, exp.Left, exp.Right, exp.Substring, exp.Replace)
_CHOICES = (exp.Coalesce, exp.Nullif, exp.Greatest, exp.Least)
_PORTABLE = (
    *_TRUTHS,
    *_ARITHMETIC,
    *_NUMBER_FUNCTIONS,
    *_TEXT_FUNCTIONS,
    *_CHOICES,
    *(exp.Column, exp.Identifier, exp.Literal, exp.Null, exp.Paren, exp.Case, exp.If, exp.DPipe),
    *(exp.Cast, exp.DataType, exp.Interval, exp.Var),
)
_FUNCTIONS = (*_NUMBER_FUNCTIONS, *_TEXT_FUNCTIONS, *_CHOICES, exp.StartsWith, exp.EndsWith)
_FUNCTION_NAMES = ", ".join(sorted(function.sql_name().lower() for function in _FUNCTIONS))


@dataclass(frozen=True)
class Expression:
    tree: exp.Expr
    family: str | None
    """text, number, boolean or time; None where the expression does not show it."""

    @property
    def columns(self) -> list[str]:
        found = self.tree.find_all(exp.Column, bfs=False)
        return list(dict.fromkeys(column.name for column in found))

    @property
    def is_plain_sum(self) -> bool:
        """Only adds and subtracts, so that one empty column empties the result."""
        plain = (exp.Add, exp.Sub, exp.Neg, exp.Paren, exp.Column, exp.Identifier)
        return all(isinstance(node, plain) for node in self.tree.walk())


def family(kind: Type) -> str:
    return "number" if kind in NUMBERS else "time" if kind in ("date", "timestamp") else kind


def parse_expression(text: str, types: Mapping[str, Type]) -> Expression:
    """Raises ValueError, with a message for the person who wrote it."""
    try:
        trees = [tree for tree in sqlglot.parse(text, dialect="duckdb") if tree]
    except sqlglot.errors.SqlglotError as error:
        raise ValueError(f"{text!r} is not a SQL expression") from error
    if len(trees) != 1:
        raise ValueError(f"{text!r} is not one SQL expression")
    (tree,) = trees
    for node in tree.walk():
        node.comments = None
        _require_portable(node)
    for column in tree.find_all(exp.Column):
        if column.table or column.name.lower() not in types:
            hint = "text goes in 'single quotes'; " if column.this.quoted else ""
            raise ValueError(f"no column {column.sql()}; {hint}{suggest(column.name, types)}")
        column.set("this", exp.Identifier(this=column.name.lower(), quoted=False))
    for node in tree.walk():
        _require_like_with_like(node, types)
    return Expression(tree, _family_of(tree, types))


def inputs(entity: Entity, text: str) -> list[str]:
    """The columns that an expression reads, and those that they in turn are computed from."""
    names = parse_expression(text, entity.types).columns
    computes = (entity.columns[name].compute for name in names)
    return list(dict.fromkeys(names + [n for c in computes if c for n in inputs(entity, c)]))


def _require_portable(node: exp.Expr) -> None:
    shown = node.sql(dialect="duckdb")
    if not isinstance(node, _PORTABLE):
        raise ValueError(
            f"{shown} is not supported in rules; use operators, case, and {_FUNCTION_NAMES}"
        )
    if isinstance(node, exp.Cast) and not _is_safe_cast(node):
        raise ValueError(f"{shown} could round or fail; declare the column with that type instead")
    if isinstance(node, exp.Like | exp.ILike) and "\\" in node.expression.sql():
        raise ValueError(f"{shown}: the engines read a backslash in `like` differently")
    if isinstance(node, exp.Literal) and node.is_number and re.search("[eE]", node.name):
        raise ValueError(f"{shown} would be a float; write the number out")


def _is_safe_cast(cast: exp.Cast) -> bool:
    return cast.to.is_type("text", "varchar", "date") or (
        cast.to.is_type("timestamp", "timestampntz") and cast.this.is_string
    )


def _require_like_with_like(node: exp.Expr, types: Mapping[str, Type]) -> None:
    """An engine would cast the text, and fail the whole run on the first row that is no number."""
    if isinstance(node, exp.Cast) and node.to.is_type("date") and _may_be_no_date(node.this, types):
        raise ValueError(f"{node.sql()} could fail; declare the column as a date instead")
    if not isinstance(node, (*_COMPARISONS, *_ARITHMETIC, *_CHOICES, exp.In, exp.Between)):
        return
    operands = {_family_of(operand, types) for operand in node.iter_expressions()}
    if isinstance(node, exp.Sub) and operands == {"time"}:
        raise ValueError(
            f"{node.sql()} differs between the engines; compare with `+ interval 1 day` instead"
        )
    if "text" in operands and ("number" in operands or isinstance(node, _ARITHMETIC)):
        raise ValueError(
            f"{node.sql(dialect='duckdb')} uses text as a number; "
            "quote the value, or declare the column as a number"
        )


def _may_be_no_date(node: exp.Expr, types: Mapping[str, Type]) -> bool:
    return not node.is_string and _family_of(node, types) != "time"


def _family_of(node: exp.Expr, types: Mapping[str, Type]) -> str | None:
    match node:
        case exp.Column():
            return family(types[node.name])
        case exp.Literal():
            return "text" if node.is_string else "number"
        case exp.Cast():
            return "text" if node.to.is_type("text", "varchar") else "time"
        case exp.Case():
            return _family_of(node.args["ifs"][0].args["true"], types)
        case exp.Add() | exp.Sub() | exp.Paren():
            return _family_of(node.this, types)
    if isinstance(node, _CHOICES):
        return _family_of(node.this, types)
    if isinstance(node, _TRUTHS):
        return "boolean"
    if isinstance(node, (*_ARITHMETIC, *_NUMBER_FUNCTIONS)):
        return "number"
    return "text" if isinstance(node, (*_TEXT_FUNCTIONS, exp.DPipe)) else None
