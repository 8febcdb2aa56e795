"""Translates the rules' expressions to SQL that gives the same values on both engines."""

from datetime import datetime

import sqlglot
from sqlglot import TokenType, exp

from lakeweir.core.dialect import DUCKDB, Dialect, is_plain
from lakeweir.project.parsing import in_utc
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.expression_types import time_literals
from lakeweir.project.rules.expressions import parse_expression
from lakeweir.transform.silver.spark.arithmetic import on_spark
from lakeweir.transform.silver.spark.text import with_duckdbs_text_functions

# DuckDB divides decimals as floats. This gives the exact quotient, rounded to 12 places.
_UNITS = "cast(cast({{{}}} as decimal(38, 12)) * 1000000000000 as hugeint)"
_A, _B = _UNITS.format("a"), _UNITS.format("b")
_DIVISION = (
    f"(cast(({_A} * 1000000000000 + sign({{a}}) * (abs({_B}) // 2)) // nullif({_B}, 0)"
    " as decimal(38, 0)) * 0.000000000001)"
)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Neg, exp.Abs, exp.Round)


def expression(sql: Dialect, source: str, entity: Entity) -> str:
    """Return SQL for a condition or `compute`. It is null where it overflows; see `overflows`."""
    tree = _parsed(source, entity)
    if sql is not DUCKDB:
        return _on_databricks(on_spark(tree, entity.columns)[0])
    text = _on_duckdb(_widened(tree, entity))
    return f"try({text})" if tree.find(*_ARITHMETIC) else text


def overflows(sql: Dialect, source: str, entity: Entity) -> str | None:
    """Return a condition that is true where an expression overflows, or None if it cannot."""
    tree = _parsed(source, entity)
    if not tree.find(*_ARITHMETIC):
        return None
    if sql is not DUCKDB:
        return _on_databricks(on_spark(tree, entity.columns)[1])
    return f"try({_on_duckdb(_widened(tree, entity))} is null) is null"


def _parsed(source: str, entity: Entity) -> exp.Expr:
    """Parse an expression, and bracket it if it could otherwise bind wrongly."""
    tree = parse_expression(source, entity.gate_types).tree
    for name in tree.find_all(exp.Identifier):
        name.set("quoted", not is_plain(name.name))
    for literal in time_literals(tree, entity.gate_types):
        if len(literal.name) > len("2026-06-09"):  # DuckDB would drop an offset.
            moment = in_utc(datetime.fromisoformat(literal.name), "UTC")
            literal.set("this", str(moment.replace(tzinfo=None)))
    return exp.Paren(this=tree) if isinstance(tree, exp.Binary | exp.Predicate | exp.Not) else tree


def _on_databricks(tree: exp.Expr) -> str:
    """Render as Spark SQL, escaping `${`, since Spark substitutes `${name}` even in quotes."""
    text = _in_lower_case(with_duckdbs_text_functions(tree), "databricks")
    return text.replace("${", "$\\u007b")


def _widened(tree: exp.Expr, entity: Entity) -> exp.Expr:
    """Cast decimal operands to 19 digits, or DuckDB would overflow on 10^12 × 1.0000."""

    def widen(node: exp.Expr) -> exp.Expr:
        column = entity.columns.get(node.name) if isinstance(node, exp.Column) else None
        if column is None or column.type not in ("decimal", "money") or column.precision > 18:
            return node
        is_operand = node.find_ancestor(exp.Add, exp.Sub, exp.Mul)
        return exp.cast(node, f"decimal(19, {column.scale})") if is_operand else node

    return tree.transform(widen)


def _on_duckdb(tree: exp.Expr) -> str:
    def exact(node: exp.Expr) -> exp.Expr:
        if node.is_string and "\n" in node.name:
            return exp.Var(this=DUCKDB.text(node.name))
        if not isinstance(node, exp.Div | exp.Mod):
            return node
        template = _DIVISION if isinstance(node, exp.Div) else "({a} % nullif({b}, 0))"
        return exp.Var(this=template.format(a=_on_duckdb(node.left), b=_on_duckdb(node.right)))

    return _in_lower_case(tree.transform(exact), "duckdb")


def _in_lower_case(tree: exp.Expr, dialect: str) -> str:
    sql = tree.sql(dialect)
    for token in sqlglot.Dialect.get_or_raise(dialect).tokenize(sql):
        if token.token_type not in (TokenType.STRING, TokenType.IDENTIFIER):
            word = sql[token.start : token.end + 1]
            sql = sql[: token.start] + word.lower() + sql[token.end + 1 :]
    return sql
