"""Rewrites a model's `select` into a query that counts faults, such as amounts turned null."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import add

import sqlglot
from sqlglot import exp

_ONLY_CHOOSES = (exp.Predicate, exp.Where, exp.Order, exp.Count)


def count_over(select: exp.Expr, counts: Iterable[exp.Expr]) -> exp.Query:
    """Return a query that sums `counts` over the rows that `select` reads, as `faults`."""
    rows = select.copy()
    each = (exp.func("coalesce", count.copy(), 0) for count in counts)
    rows.append("expressions", exp.alias_(reduce(add, each), "_faults"))
    ctes: list[exp.CTE] = []
    around: exp.Expr | None = select
    while around := around and around.parent:
        ctes = [*(cte.copy() for cte in _ctes_for(select, around)), *ctes]
    query = exp.subquery(rows, "counted").select("sum(_faults) as faults")
    if ctes:
        query.set("with_", exp.With(expressions=ctes))
    return query


def inlined(query: exp.Expr, ephemeral: Mapping[str, str], dialect: str) -> exp.Expr:
    for table in list(query.find_all(exp.Table)):
        if sql := ephemeral.get(table.name):
            inner = inlined(sqlglot.parse_one(sql, read=dialect), ephemeral, dialect)
            table.replace(exp.Subquery(this=inner, alias=exp.to_identifier(table.alias_or_name)))
    return query


def is_null(node: exp.Expr) -> exp.Expr:
    return exp.paren(node.copy()).is_(exp.null())


def as_count(node: exp.Expr, fault: exp.Expr) -> exp.Expr | None:
    """Return SQL that is 1 where `fault` holds at `node`, or None if a null there is harmless."""
    counted: exp.Expr = exp.case().when(fault, "1").else_("0")
    is_column = isinstance(node, exp.Column)
    is_added = isinstance(node, exp.Sum | exp.Filter | exp.Window)
    while not isinstance(parent := node.parent, exp.Select | None):
        if isinstance(parent, _ONLY_CHOOSES) or node.arg_key in ("partition_by", "order"):
            return None
        if isinstance(parent, exp.Case | exp.If):
            if node.arg_key == "this":
                return None
            counted = _only_branch(parent, node, counted)
        elif isinstance(parent, exp.Coalesce):
            *firsts, last = parent.this, *parent.expressions
            if node is last:
                counted = exp.case().when(exp.and_(*map(is_null, firsts)), counted).else_("0")
            elif is_added and last.find(exp.Column):  # The fallback covers only an empty sum.
                counted = exp.case().when(is_null(node), "0").else_(counted)
            elif not (is_added or (is_column and last.is_number)):  # To a sum, zero is as null.
                return None
        elif isinstance(parent, exp.AggFunc) and not is_windowed(parent):
            counted = exp.Sum(this=counted)
        elif isinstance(parent, exp.Filter) and isinstance(counted, exp.Sum):
            counted = exp.Filter(this=counted, expression=parent.expression.copy())
        node, is_added = parent, is_added or isinstance(parent, exp.Sum)
    return counted


def _only_branch(choice: exp.Expr, branch: exp.Expr, counted: exp.Expr) -> exp.Expr:
    """Copy a `case` or `if` so that it gives `counted` in `branch`, and null in the others."""
    if isinstance(choice, exp.If):
        branches = {"true": exp.null(), "false": exp.null(), str(branch.arg_key): counted}
        return exp.If(this=choice.this.copy(), **branches)
    ifs = [
        counted if each is branch else exp.If(this=each.this.copy(), true=exp.null())
        for each in choice.args["ifs"]
    ]
    default = counted if branch.arg_key == "default" else None
    return exp.Case(this=choice.this and choice.this.copy(), ifs=ifs, default=default)


def is_windowed(aggregate: exp.Expr) -> bool:
    whole = aggregate.parent if isinstance(aggregate.parent, exp.Filter) else aggregate
    return isinstance(whole.parent, exp.Window) and whole.arg_key == "this"


def _ctes_for(query: exp.Expr, around: exp.Expr) -> Iterator[exp.CTE]:
    """Yield the CTEs that `around` declares before `query`."""
    for cte in around.ctes if isinstance(around, exp.Query) else ():
        if any(node is query for node in cte.walk()):
            return
        yield cte
