"""Tell a currency conversion in SQL from a multiplication by a sign or a power of ten."""

from collections.abc import Callable
from decimal import Decimal

import sqlglot
from sqlglot import exp


def signed_by(node: exp.Expr) -> exp.Expr | None:
    """Return `x` from `x * 1`, `x * -1` or an `x * case ...` that only picks a sign, or None."""
    return _scaled(node, lambda size: size in (0, 1))


def may_convert(sql: str) -> bool:
    try:
        tree = sqlglot.parse_one(sql.replace("`", '"'), read="duckdb")
    except sqlglot.errors.SqlglotError:
        return "*" in sql or "/" in sql
    products = tree.find_all(exp.Mul, exp.Div, exp.IntDiv)
    return any(_scaled(product, _is_power_of_ten) is None for product in products)


def _is_power_of_ten(size: Decimal) -> bool:
    return size.normalize().as_tuple().digits in ((0,), (1,))


def _scaled(node: exp.Expr, fits: Callable[[Decimal], bool]) -> exp.Expr | None:
    if isinstance(node, exp.Mul | exp.Div) and _is_always(node.right, fits):
        return node.left
    return node.right if isinstance(node, exp.Mul) and _is_always(node.left, fits) else None


def _is_always(factor: exp.Expr, fits: Callable[[Decimal], bool]) -> bool:
    if isinstance(factor, exp.Neg | exp.Paren | exp.Cast):
        return _is_always(factor.this, fits)
    if isinstance(factor, exp.Case | exp.If):
        values = (part for part in factor.iter_expressions() if part.arg_key != "this")
        return all(_is_always(value, fits) for value in values)
    return isinstance(factor, exp.Sign) or (factor.is_number and fits(Decimal(factor.name)))
