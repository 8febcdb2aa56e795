"""Where a model's SQL can turn an amount into null, and where another adds such a column up.

`total * rate` is null without a rate, and `sum` skips it without a word. An amount that was empty
to begin with, or that a `case` does not pick, is no loss. So each operation gets a query of its
own, which counts the rows where it was given an amount and gave none back. The ladder runs them.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from operator import add

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from lakeweir.catalog.shapes import Shape, Spot
from lakeweir.catalog.tracing import Tracer, UntraceableError, parse
from lakeweir.project.expressions import parse_expression
from lakeweir.project.meta import Addition, Leak
from lakeweir.project.rules import Entity

_ARITHMETIC = (exp.Mul, exp.Div, exp.IntDiv, exp.Add, exp.Sub)
_ONLY_CHOOSES = (exp.Predicate, exp.Where, exp.Order, exp.Count)


@dataclass
class Empties:
    """Takes a project's models one by one, parents first."""

    entities: Mapping[str, Entity]
    dialect: str
    known: Mapping[str, Shape]
    _leaks: list[tuple[str, set[Spot], Leak]] = field(default_factory=list)
    """Each with its model's table, and the columns that it reads."""
    _ephemeral: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, entity in self.entities.items():
            for compute in filter(None, (entity.columns[c].compute for c in entity.money_columns)):
                query = exp.select(parse_expression(compute, entity.types).tree.as_("computed"))
                sql = query.from_(f"silver.{name}").sql(self.dialect, identify=True)
                self.additions_of(self.known[f"silver.{name}"], sql)

    def additions_of(self, shape: Shape, sql: str) -> tuple[Addition, ...]:
        """Of a model that can be traced. Its leaks are noted for the models below it."""
        if shape.kind == "ephemeral":
            self._ephemeral[shape.table] = sql
        tracer = Tracer(parse(sql, self.dialect), self.dialect, self.known)
        additions: list[Addition] = []
        for scope in tracer.scopes:
            # A correlated subquery cannot be run alone.
            if isinstance(scope.expression, exp.Select) and not scope.external_columns:
                with suppress(UntraceableError):  # One that gives no column its value.
                    additions += self._additions(tracer, scope, shape)
        return tuple(dict.fromkeys(additions))

    def _additions(self, tracer: Tracer, scope: Scope, shape: Shape) -> Iterator[Addition]:
        added: dict[Leak, exp.Expr] = {}
        for node in _computed_by(scope):
            is_added = isinstance(node.find_ancestor(exp.Sum, exp.Select), exp.Sum)
            if isinstance(node, _ARITHMETIC) and (lost := self._lost(tracer, scope, node)):
                query = self._count(tracer, scope, [lost])
                leak = Leak(model=shape.name, sql=node.sql(self.dialect), query=query)
                self._leaks.append((shape.table, {*tracer.flow(node, scope).sources}, leak))
                added |= {leak: lost} if is_added else {}
            elif is_added and isinstance(node, exp.Column):
                leaks = self._leaks_into(tracer, scope, node, shape)
                if leaks and (empty := _counted(node, _is_null(node))):
                    yield Addition(empty=self._count(tracer, scope, [empty]), leaks=leaks)
        if added:  # One scan clears them all.
            yield Addition(empty=self._count(tracer, scope, added.values()), leaks=tuple(added))

    def _leaks_into(self, tracer: Tracer, scope: Scope, node: exp.Expr, shape: Shape) -> list[Leak]:
        roots = self._roots(tracer, scope, node)
        passed = [(table, self.known[table].columns[column]) for table, column in roots]
        passed.append((shape.table, tracer.flow(node, scope)))
        return [
            leak
            for home, read, leak in self._leaks
            if any(table == home and read <= {*flow.sources} for table, flow in passed)
        ]

    def _lost(self, tracer: Tracer, scope: Scope, node: exp.Binary) -> exp.Expr | None:
        lost = [
            exp.and_(exp.paren(amount.copy()).neq(0), _is_null(other))
            for amount, other in ((node.left, node.right), (node.right, node.left))
            if other.find(exp.Column)
            and any(map(self._is_money, self._roots(tracer, scope, amount)))
        ]
        return _counted(node, exp.or_(*lost)) if lost else None

    def _count(self, tracer: Tracer, scope: Scope, counts: Iterable[exp.Expr]) -> str:
        """A query that adds these up over the select's own rows."""
        rows = scope.expression.copy()
        each = (exp.func("coalesce", count.copy(), 0) for count in counts)
        rows.append("expressions", exp.alias_(reduce(add, each), "_faults"))
        ctes: list[exp.CTE] = []
        around: exp.Expr | None = scope.expression
        while around := around and around.parent:
            ctes = [*(cte.copy() for cte in _ctes_for(scope.expression, around)), *ctes]
        query = exp.subquery(rows, "counted").select("sum(_faults) as faults")
        if ctes:
            query.set("with_", exp.With(expressions=ctes))
        return self._inlined(tracer.with_real_tables(query)).sql(self.dialect, identify=True)

    def _inlined(self, query: exp.Expr) -> exp.Expr:
        for table in list(query.find_all(exp.Table)):
            if sql := self._ephemeral.get(table.name):
                inner = self._inlined(sqlglot.parse_one(sql, read=self.dialect))
                table.replace(
                    exp.Subquery(this=inner, alias=exp.to_identifier(table.alias_or_name))
                )
        return query

    def _roots(self, tracer: Tracer, scope: Scope, node: exp.Expr) -> set[Spot]:
        """Every column, however far upstream, that goes into it."""
        roots, waiting = set(), list(tracer.flow(node, scope).sources)
        while waiting:
            if (spot := waiting.pop()) not in roots:
                roots.add(spot)
                waiting += self.known[spot[0]].columns[spot[1]].sources
        return roots

    def _is_money(self, spot: Spot) -> bool:
        shape, column = self.known[spot[0]], spot[1]
        return shape.kind == "silver" and column in self.entities[shape.name].money_columns


def _computed_by(scope: Scope) -> Iterator[exp.Expr]:
    for column in scope.expression.expressions:
        yield from column.walk(prune=lambda node: isinstance(node, exp.Query))


def _is_null(node: exp.Expr) -> exp.Expr:
    return exp.paren(node.copy()).is_(exp.null())


def _counted(node: exp.Expr, fault: exp.Expr) -> exp.Expr | None:
    """1 or 0 for a row, or their sum for a group. None where the SQL provides for a null."""
    counted: exp.Expr = exp.case().when(fault, "1").else_("0")
    is_column = isinstance(node, exp.Column)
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
                counted = exp.case().when(exp.and_(*map(_is_null, firsts)), counted).else_("0")
            elif not (is_column and last.is_number):  # To a sum, a zero is the same as a null.
                return None
        elif isinstance(parent, exp.AggFunc) and not _is_windowed(parent):
            counted = exp.Sum(this=counted)
        elif isinstance(parent, exp.Filter) and isinstance(counted, exp.Sum):
            counted = exp.Filter(this=counted, expression=parent.expression.copy())
        node = parent
    return counted


def _only_branch(choice: exp.Expr, branch: exp.Expr, counted: exp.Expr) -> exp.Expr:
    """The same choice, which counts nothing unless it takes that branch."""
    if isinstance(choice, exp.If):
        branches = {"true": exp.null(), "false": exp.null(), str(branch.arg_key): counted}
        return exp.If(this=choice.this.copy(), **branches)
    ifs = [
        counted if each is branch else exp.If(this=each.this.copy(), true=exp.null())
        for each in choice.args["ifs"]
    ]
    default = counted if branch.arg_key == "default" else None
    return exp.Case(this=choice.this and choice.this.copy(), ifs=ifs, default=default)


def _is_windowed(aggregate: exp.Expr) -> bool:
    whole = aggregate.parent if isinstance(aggregate.parent, exp.Filter) else aggregate
    return isinstance(whole.parent, exp.Window) and whole.arg_key == "this"


def _ctes_for(query: exp.Expr, around: exp.Expr) -> Iterator[exp.CTE]:
    """Those that `around` declares before `query`."""
    for cte in around.ctes if isinstance(around, exp.Query) else ():
        if any(node is query for node in cte.walk()):
            return
        yield cte
