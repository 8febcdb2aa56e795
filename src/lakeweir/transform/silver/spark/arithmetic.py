"""Rewrites the rules' arithmetic for Spark, so that it is exact or null, and never stops a run.

Spark has no `try(...)`, so each step that can overflow is tried by itself. And where a result could
need more than 38 digits, Spark silently gives up decimal places; such steps are rewritten.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from sqlglot import exp

from lakeweir.project.rules.entities import NUMBERS, Column
from lakeweir.project.rules.expression_types import peers_of

_MOST_DIGITS, _PLACES_ALWAYS_KEPT = 38, 6
_TRIED = {exp.Add: "try_add", exp.Sub: "try_subtract", exp.Mul: "try_multiply"}
_DIGITS, _FAILS = "digits", "fails"


@dataclass(frozen=True)
class _Digits:
    """The most digits that a number can have, before and after its point."""

    whole: int
    places: int
    is_integer: bool = False

    @classmethod
    def common_to(cls, numbers: list[Self]) -> Self:
        whole, places = max(n.whole for n in numbers), max(n.places for n in numbers)
        return cls(whole, places, all(number.is_integer for number in numbers))

    @classmethod
    def widest(cls, places: int) -> Self:
        return cls(_MOST_DIGITS - places, places)

    @property
    def fits(self) -> bool:
        return self.whole + self.places <= _MOST_DIGITS


_INTEGER = _Digits(20, 0, is_integer=True)
_DIVISIBLE = _Digits(14, 12)


def on_spark(tree: exp.Expr, columns: Mapping[str, Column]) -> tuple[exp.Expr, exp.Expr]:
    """Rewrite an expression for Spark, as (value or null on overflow, whether it overflows)."""
    root = exp.Paren(this=tree.copy())
    for node in reversed(list(root.this.walk(bfs=False))):
        if (rewritten := _rewritten(node, columns)) is not node:
            node.replace(rewritten)
    if (fails := _fails(root.this)) is None:
        return root.this, exp.false()
    return exp.case().when(exp.not_(fails), root.this), exp.paren(fails)


def _rewritten(node: exp.Expr, columns: Mapping[str, Column]) -> exp.Expr:
    match node:
        case exp.Column():
            column = columns.get(node.name)  # None for `_occurrence`.
            if column is None or column.type == "integer":
                return _having(node, _INTEGER)
            digits = _Digits(column.precision - column.scale, column.scale)
            return _having(node, digits if column.type in NUMBERS else None)
        case exp.Literal() if node.is_number:
            whole, point, places = node.name.partition(".")
            is_integer = not point and int(whole) < 2**63
            return _having(node, _INTEGER if is_integer else _Digits(len(whole), len(places)))
        case exp.Sign() | exp.Length() | exp.Year() | exp.Month() | exp.Day():
            return _having(exp.cast(node, "bigint"), _INTEGER)  # Spark's sign is a float.
        case exp.Interval() if not node.this.is_string:
            one = exp.Interval(this=exp.Literal.string("1"), unit=node.unit)
            return exp.paren(one * exp.paren(node.this))
        case exp.Neg() | exp.Abs() if _digits(node.this) == _INTEGER and not node.this.is_number:
            negated = exp.func("try_subtract", "0", node.this)
            if isinstance(node, exp.Abs):
                negated = exp.case().when(exp.paren(node.this) < 0, negated).else_(node.this)
            return _tried(negated, _INTEGER, node.this)
        case exp.Paren() | exp.Neg() | exp.Abs():
            return _having(node, _digits(node.this))
        case exp.Round() if _digits(node.this) == _INTEGER and node.args.get("decimals"):
            wide = exp.Round(this=_decimal(node.this, 20, 0), decimals=node.args["decimals"].copy())
            narrowed = exp.TryCast(this=wide, to=exp.DataType.build("bigint"))
            return _tried(narrowed, _INTEGER, node.this)
        case exp.Round():
            return _having(node, _rounded(node))
        case exp.Add() | exp.Sub() | exp.Mul() | exp.Div() | exp.Mod():
            return _operation(node)
    aligned = [_align(peers) for peers in peers_of(node)]
    is_choice = isinstance(node, exp.Case | exp.Coalesce | exp.Nullif | exp.Greatest | exp.Least)
    return _having(node, aligned[-1] if is_choice else None)


def _operation(node: exp.Add | exp.Sub | exp.Mul | exp.Div | exp.Mod) -> exp.Expr:
    left, right = node.left, node.right
    a, b = _digits(left), _digits(right)
    if isinstance(node, exp.Div):
        left, right = _fitted(left, _DIVISIBLE), _fitted(right, _DIVISIBLE)
        divisor = exp.func("nullif", right, "0")
        return _tried(exp.func("try_divide", left, right), _Digits.widest(12), left, divisor)
    if isinstance(node, exp.Mod):
        remainder = exp.paren(left % exp.func("nullif", right, "0"))
        return _having(remainder, _Digits.common_to([a, b]) if a and b else None)
    tried = _TRIED[type(node)]
    if a is None and b == _INTEGER and not right.is_number:  # A date, and days.
        days = exp.TryCast(this=right.copy(), to=exp.DataType.build("int"))
        return _tried(exp.func(tried, left, days), None, left, right)
    if a is None or b is None:
        return _shifted(node)
    if a.is_integer and b.is_integer:
        return _tried(exp.func(tried, left, right), _INTEGER, left, right)

    is_product, common = isinstance(node, exp.Mul), _Digits.common_to([a, b])
    places = a.places + b.places if is_product else common.places
    exact = _Digits(1 + (a.whole + b.whole if is_product else common.whole), places)
    if exact.fits:
        return _having(node, exact)
    result: exp.Expr
    if places <= _PLACES_ALWAYS_KEPT:
        result = exp.func(tried, left, right)
    elif is_product:
        result = _product_of_units(left, a.places, right, b.places)
    else:
        addable = _Digits(_MOST_DIGITS - 1 - places, places)
        left, right = _fitted(left, addable), _fitted(right, addable)
        result = exp.func(tried, left, right)
    return _tried(result, _Digits.widest(places), left, right)


def _shifted(node: exp.Binary) -> exp.Expr:
    """Make a date plus an interval a timestamp, as it is on DuckDB."""
    for time, shift in ((node.left, node.right), (node.right, node.left)):
        if _is_interval(shift) and not _is_interval(time):
            time.replace(exp.cast(time, "timestamptz"))
    return node


def _is_interval(node: exp.Expr) -> bool:
    if isinstance(node, exp.Paren | exp.Neg | exp.Add | exp.Sub):
        return all(map(_is_interval, node.iter_expressions()))
    if isinstance(node, exp.Mul):
        return any(map(_is_interval, node.iter_expressions()))
    return isinstance(node, exp.Interval)


def _product_of_units(left: exp.Expr, a: int, right: exp.Expr, b: int) -> exp.Expr:
    """Multiply decimals exactly, as whole numbers. Only text moves the point without loss."""

    def times_ten_to(power: int, number: exp.Expr, places: int) -> exp.Expr:
        text = exp.DPipe(this=exp.cast(number, "text"), expression=exp.Literal.string(f"e{power}"))
        return _decimal(text, _MOST_DIGITS, places)

    units = exp.func("try_multiply", times_ten_to(a, left, 0), times_ten_to(b, right, 0))
    return times_ten_to(-a - b, units, a + b)


def _align(peers: list[exp.Expr]) -> _Digits | None:
    """Cast operands that are compared or chosen from to one type that keeps all decimals."""
    numbers = [(peer, digits) for peer in peers if (digits := _digits(peer))]
    if not numbers:
        return None
    common = _Digits.common_to([digits for _, digits in numbers])
    if common.fits:
        return common
    widest = _Digits.widest(common.places)
    for peer, digits in numbers:
        if digits.whole > widest.whole:
            peer.replace(_fitted(peer, widest))
    return widest


def _rounded(node: exp.Round) -> _Digits | None:
    digits, wanted = _digits(node.this), node.args.get("decimals") or exp.Literal.number(0)
    if digits is None or digits.is_integer or not wanted.is_int:
        return digits
    places = min(digits.places, max(int(wanted.to_py()), 0))
    return _Digits(min(digits.whole + 1, _MOST_DIGITS - places), places)


def _fails(node: exp.Expr) -> exp.Expr | None:
    """Return a never-null condition for overflow. As on DuckDB, an untaken branch cannot fail."""
    if _FAILS in node.meta:
        return exp.condition(node.meta[_FAILS])
    anywhere = _any(map(_fails, node.iter_expressions()))
    if anywhere is None or not isinstance(node, exp.Case | exp.Coalesce):
        return anywhere
    branches: list[tuple[exp.Expr, exp.Expr | None]]
    if isinstance(node, exp.Coalesce):
        branches = [(_is_null(x).not_(), None) for x in node.iter_expressions()]
    else:
        branches = [
            (exp.paren(node.this).eq(each.this) if node.this else each.this, each.args["true"])
            for each in node.args["ifs"]
        ]
    in_order = exp.case()
    for test, result in branches:
        if undecided := _fails(test):
            in_order = in_order.when(undecided, exp.true())
        in_order = in_order.when(test, (result and _fails(result)) or exp.false())
    default = node.args.get("default")
    return in_order.else_((default and _fails(default)) or exp.false())


def _tried(step: exp.Expr, digits: _Digits | None, *operands: exp.Expr) -> exp.Expr:
    """Mark a step as overflowing wherever it gives null although none of its operands is null."""
    given = (_is_null(operand).not_() for operand in operands if not operand.is_number)
    step.meta[_FAILS] = _any([*map(_fails, operands), exp.and_(_is_null(step), *given)])
    return _having(step, digits)


def _fitted(number: exp.Expr, room: _Digits) -> exp.Expr:
    """Cast an operand to the digits of `room`, and count a value that does not fit as overflow."""
    cast, digits = _decimal(number, room.whole + room.places, room.places), _digits(number)
    is_short = number.is_number and abs(number.to_py()) < 10**room.whole
    always_fits = is_short or (digits and digits.whole <= room.whole)
    return _having(cast, room) if always_fits else _tried(cast, room, number)


def _is_null(node: exp.Expr) -> exp.Expr:
    return node.is_(exp.null())


def _any(conditions: Iterable[exp.Expr | None]) -> exp.Expr | None:
    given = [condition for condition in conditions if condition]
    return exp.or_(*given) if given else None


def _decimal(number: exp.Expr, precision: int, places: int) -> exp.Expr:
    return exp.TryCast(this=number.copy(), to=exp.DataType.build(f"decimal({precision}, {places})"))


def _having(node: exp.Expr, digits: _Digits | None) -> exp.Expr:
    node.meta[_DIGITS] = digits
    return node


def _digits(node: exp.Expr) -> _Digits | None:
    digits: _Digits | None = node.meta.get(_DIGITS)
    return digits
