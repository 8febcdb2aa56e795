"""Evaluate the SQL conditions `where` and `deleted_when` in Python, for a few sample values."""

import operator
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from typing import Any

from sqlglot import exp

from lakeweir.project.rules.entities import NUMBERS, Entity, Type
from lakeweir.project.rules.expressions import parse_expression

_TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0"), False
)
_OPERATIONS: dict[type[exp.Expr], Callable[..., object]] = {
    exp.Paren: lambda value: value,
    exp.Not: operator.not_,
    exp.EQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.In: lambda value, *listed: value in listed,
    exp.Upper: str.upper,
    exp.Lower: str.lower,
}
_MAY_OUTLIVE_NULL = (
    *(exp.Is, exp.Or, exp.Case, exp.If, exp.Nullif, exp.Greatest, exp.Least),
    *(exp.NullSafeEQ, exp.NullSafeNEQ),
)
_FILLED = object()
"""Stands for a value that is known only to be not null."""


class Outcome(Enum):
    TRUE = True
    FALSE = False
    NULL = None
    UNKNOWN = "unknown"


def outcome(entity: Entity, condition: str, texts: Mapping[str, str | None]) -> Outcome:
    """Evaluate a condition from some columns' values. `UNKNOWN` means they do not decide it."""
    values = {name: _typed(entity, name, text) for name, text in texts.items()}
    found = _value(_tree(condition, tuple(entity.types.items())), values)
    return Outcome.UNKNOWN if found is _FILLED else Outcome(found)


def drops_rows_without(entity: Entity, name: str) -> bool:
    """Whether an empty value in this column makes `where` null, which drops the row."""
    return bool(entity.where and outcome(entity, entity.where, {name: None}) is Outcome.NULL)


def is_flag(entity: Entity, name: str, text: str) -> bool:
    """Whether this value alone deletes or excludes its row, as `Y` in a `deleted` column may."""
    keeps = entity.where and outcome(entity, entity.where, {name: text})
    return deletes(entity, name, text) or keeps is Outcome.FALSE


def deletes(entity: Entity, name: str, text: str) -> bool:
    return outcome(entity, entity.deleted_when or "false", {name: text}) is Outcome.TRUE


class Comparisons:
    """The rules' comparisons of one text column with literals, such as `status = 'void'`."""

    def __init__(self, entity: Entity, name: str) -> None:
        self._entity, self._name = entity, name
        computes = [entity.columns[money].compute for money in entity.money_columns]
        texts = filter(None, (entity.where, entity.deleted_when, *computes))
        trees = (_tree(text, tuple(entity.types.items())) for text in texts)
        self._tests = [
            test
            for tree in trees
            for test in _tests_in(tree)
            if {column.name for column in test.find_all(exp.Column)} == {name}
        ]
        literals = (literal for test in self._tests for literal in test.find_all(exp.Literal))
        self.words = [literal.name for literal in literals if literal.is_string]

    def names(self, text: str) -> bool:
        """Whether the rules mention this value, in a comparison or under `allowed`."""
        allowed = self._entity.columns[self._name].allowed
        return text in self.words or text.lower() in map(str.lower, allowed)

    def tell_apart(self, one: str, other: str) -> bool:
        values = [{self._name: _typed(self._entity, self._name, text)} for text in (one, other)]
        return any(_value(test, values[0]) != _value(test, values[1]) for test in self._tests)


def _tests_in(tree: exp.Expr) -> Iterator[exp.Expr]:
    yield from tree.find_all(exp.EQ, exp.NEQ, exp.In)
    for case in (case for case in tree.find_all(exp.Case) if case.this):
        yield from (case.this.eq(branch.this) for branch in case.args["ifs"])


@lru_cache(maxsize=256)
def _tree(condition: str, types: tuple[tuple[str, Type], ...]) -> exp.Expr:
    return parse_expression(condition, dict(types)).tree


def _typed(entity: Entity, name: str, text: str | None) -> object:
    column = entity.columns[name]
    if text is None:
        return None
    if column.type == "text":
        return next((each for each in column.allowed if each.lower() == text.lower()), text)
    if column.type == "boolean" and text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    is_count = column.type in NUMBERS and not column.minor_units and text.isdecimal()
    return Decimal(text) if is_count else _FILLED


def _value(node: exp.Expr, values: Mapping[str, object]) -> Any:
    match node:
        case exp.Column():
            return values.get(node.name, Outcome.UNKNOWN)
        case exp.Literal():
            return node.name if node.is_string else Decimal(node.name)
        case exp.Boolean() | exp.Null():
            return node.to_py()
    operands = [_value(operand, values) for operand in node.iter_expressions()]
    is_open = Outcome.UNKNOWN in operands
    match node:
        case exp.Coalesce():
            return next((operand for operand in operands if operand is not None), None)
        case exp.Is() if not is_open:
            return (operands[0] is operands[1]) != bool(node.args.get("negate"))
        case exp.And() | exp.Or() if isinstance(node, exp.Or) in operands:
            return isinstance(node, exp.Or)
        case exp.And() if None in operands:
            return None  # Or false: it is not true in any case.
        case exp.And() | exp.Or() if not is_open and _FILLED not in operands:
            return None if None in operands else isinstance(node, exp.And)
        case _ if isinstance(node, _MAY_OUTLIVE_NULL):
            return Outcome.UNKNOWN
    if None in operands[: 1 if isinstance(node, exp.In) else None]:
        return None
    operation = _OPERATIONS.get(type(node))
    if operation is None or is_open or _FILLED in operands:
        return Outcome.UNKNOWN
    return operation(*operands)
