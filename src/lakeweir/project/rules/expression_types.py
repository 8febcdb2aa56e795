"""Work out whether an expression gives text, a number, a boolean or a time, and refuse a mix."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime

from sqlglot import exp

from lakeweir.project.rules.entities import NUMBERS, Type

_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.NullSafeEQ, exp.NullSafeNEQ)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg)
_SHIFTS = (exp.Add, exp.Sub)
_TRUTHS = (
    *_COMPARISONS,
    *(exp.And, exp.Or, exp.Not, exp.Is, exp.In, exp.Between, exp.Like, exp.ILike),
    *(exp.Boolean, exp.StartsWith, exp.EndsWith),
)
_NUMBER_FUNCTIONS = (exp.Abs, exp.Round, exp.Sign, exp.Length, exp.Year, exp.Month, exp.Day)
_TEXT_FUNCTIONS = (exp.Upper, exp.Lower, exp.Trim, exp.Left, exp.Right, exp.Substring, exp.Replace)
_CHOICES = (exp.Coalesce, exp.Nullif, exp.Greatest, exp.Least)

FUNCTIONS = (*_NUMBER_FUNCTIONS, *_TEXT_FUNCTIONS, *_CHOICES, exp.StartsWith, exp.EndsWith)
OPERATIONS = (*_TRUTHS, *_ARITHMETIC, *FUNCTIONS)


def family(kind: Type) -> str:
    return "number" if kind in NUMBERS else "time" if kind in ("date", "timestamp") else kind


def family_of(node: exp.Expr, types: Mapping[str, Type]) -> str | None:
    match node:
        case exp.Column():
            return family(types[node.name])
        case exp.Literal():
            return "text" if node.is_string else "number"
        case exp.Cast():
            return "text" if node.to.is_type("text", "varchar") else "time"
        case exp.Case():
            return family_of(node.args["ifs"][0].args["true"], types)
        case exp.Add() | exp.Sub() | exp.Paren():
            return family_of(node.this, types)
    if isinstance(node, _CHOICES):
        return family_of(node.this, types)
    if isinstance(node, _TRUTHS):
        return "boolean"
    if isinstance(node, (*_ARITHMETIC, *_NUMBER_FUNCTIONS)):
        return "number"
    return "text" if isinstance(node, (*_TEXT_FUNCTIONS, exp.DPipe)) else None


def require_like_with_like(node: exp.Expr, types: Mapping[str, Type]) -> None:
    """Refuse mixed types. An engine would cast them, and one bad row would fail the run."""
    if isinstance(node, exp.Cast) and node.to.is_type("date") and _may_be_no_date(node.this, types):
        raise ValueError(f"{node.sql()} could fail; declare the column as a date instead")
    if isinstance(node, exp.Cast) and node.this.is_string and family_of(node, types) == "time":
        _require_time_literal(node.this)
    for operand, expected in _typed_operands(node):
        if (found := family_of(operand, types)) not in (expected, None):
            shown = operand.sql(dialect="duckdb")
            raise ValueError(
                f"{node.sql(dialect='duckdb')} needs {expected}, and {shown} is {found}"
            )
    for peers in peers_of(node):
        _require_one_family(node, peers, types)


def _typed_operands(node: exp.Expr) -> list[tuple[exp.Expr, str]]:
    """Return each operand that needs a fixed type, with that type: `upper(x)` needs text."""
    if isinstance(node, exp.And | exp.Or | exp.Not):
        return [(operand, "boolean") for operand in node.iter_expressions()]
    if isinstance(node, exp.Like | exp.ILike | exp.StartsWith | exp.EndsWith | exp.Replace):
        return [(operand, "text") for operand in node.iter_expressions()]
    if isinstance(node, (*_TEXT_FUNCTIONS, exp.Length)):
        return [(node.this, "text")]
    if isinstance(node, exp.Year | exp.Month | exp.Day):
        return [(node.this, "time")]
    return [(node.this, "number")] if isinstance(node, _NUMBER_FUNCTIONS) else []


def peers_of(node: exp.Expr) -> list[list[exp.Expr]]:
    """Return the groups of operands that must share a type, such as both sides of `=`."""
    if isinstance(node, exp.Case):
        branches = node.args["ifs"]
        results = [branch.args["true"] for branch in branches] + [node.args.get("default")]
        tests = [node.this or exp.true(), *(branch.this for branch in branches)]
        return [tests, [result for result in results if result]]
    if isinstance(node, (*_COMPARISONS, *_ARITHMETIC, *_CHOICES, exp.In, exp.Between)):
        return [list(node.iter_expressions())]
    return []


def time_literals(tree: exp.Expr, types: Mapping[str, Type]) -> Iterator[exp.Expr]:
    for node in tree.walk():
        if isinstance(node, exp.Cast) and node.this.is_string and family_of(node, types) == "time":
            yield node.this
        for peers in peers_of(node):
            if any(family_of(peer, types) == "time" for peer in peers):
                yield from (peer for peer in peers if peer.is_string)


def _require_one_family(node: exp.Expr, peers: list[exp.Expr], types: Mapping[str, Type]) -> None:
    operands = {found for peer in peers if (found := family_of(peer, types))}
    if isinstance(node, exp.Sub) and all(family_of(peer, types) == "time" for peer in peers):
        raise ValueError(
            f"{node.sql()} differs between the engines; compare with `+ interval 1 day` instead"
        )
    if "text" in operands and ("number" in operands or isinstance(node, _ARITHMETIC)):
        raise ValueError(
            f"{node.sql(dialect='duckdb')} uses text as a number; "
            "quote the value, or declare the column as a number"
        )
    if operands == {"time", "text"}:
        for peer in (peer for peer in peers if family_of(peer, types) == "text"):
            _require_time_literal(peer)
    elif len(operands) > 1 and not (operands == {"time", "number"} and isinstance(node, _SHIFTS)):
        raise ValueError(f"{node.sql(dialect='duckdb')} mixes {' and '.join(sorted(operands))}")


def _require_time_literal(node: exp.Expr) -> None:
    if not (node.is_string and _is_time(node.name)):
        shown = node.sql(dialect="duckdb")
        raise ValueError(
            f"{shown} is not a time; write one as '2026-06-09' or '2026-06-09 14:05:00'"
        )


def _is_time(text: str) -> bool:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return False
    return re.match("[0-9]{4}-[0-9]{2}-[0-9]{2}", text) is not None


def _may_be_no_date(node: exp.Expr, types: Mapping[str, Type]) -> bool:
    return not node.is_string and family_of(node, types) != "time"
