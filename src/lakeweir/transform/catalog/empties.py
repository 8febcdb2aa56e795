"""Finds where a model's SQL can turn an amount into null, and which sums would then skip it.

`total * rate` is null without a rate, and `sum` skips it without a word. An amount that was empty
to begin with, or that a `case` does not pick, is no loss. So each operation gets a query of its
own, which counts the rows where it was given an amount and gave none back. The ladder runs them,
and those that count the sums of several currencies.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from lakeweir.project.meta import Addition, Leak
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.expressions import parse_expression
from lakeweir.transform.catalog.counting import as_count, count_over, inlined, is_null
from lakeweir.transform.catalog.currencies import Currencies
from lakeweir.transform.catalog.money import MoneyTracer
from lakeweir.transform.catalog.shapes import Shape, Spot
from lakeweir.transform.catalog.tracing import Tracer, UntraceableError, parse

_ARITHMETIC = (exp.Mul, exp.Div, exp.IntDiv, exp.Add, exp.Sub)


@dataclass
class Empties:
    """Builds the checks for amounts that sums would skip. Feed it models parents first."""

    entities: Mapping[str, Entity]
    dialect: str
    known: Mapping[str, Shape]
    _leaks: list[tuple[str, set[Spot], Leak]] = field(default_factory=list)
    """Each operation that can turn an amount null, with its table and the columns it reads."""
    _of_totals: set[Leak] = field(default_factory=set)
    """The leaks that convert an amount which has already been summed."""
    _ephemeral: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._monies = MoneyTracer(self.entities, self.known)
        for name, entity in self.entities.items():
            for compute in filter(None, (entity.columns[c].compute for c in entity.money_columns)):
                query = exp.select(parse_expression(compute, entity.types).tree.as_("computed"))
                sql = query.from_(f"silver.{name}").sql(self.dialect, identify=True)
                self.additions_of(self.known[f"silver.{name}"], sql)

    def additions_of(self, shape: Shape, sql: str) -> tuple[Addition, ...]:
        """Return the checks of a model's sums, and remember its leaks for models downstream."""
        if shape.kind == "ephemeral":
            self._ephemeral[shape.table] = sql
        tracer = Tracer(parse(sql, self.dialect), self.dialect, self.known)
        self._monies.note(shape, tracer)
        # An ephemeral model has no table, so its sums are checked with the models that read it.
        inner = (self.known[table] for table in shape.upstream if table in self._ephemeral)
        additions = [addition for each in inner for addition in each.additions]
        for scope in tracer.scopes:
            # A correlated subquery cannot be run alone.
            if isinstance(scope.expression, exp.Select) and not scope.external_columns:
                with suppress(UntraceableError):  # One that gives no column its value.
                    additions += self._additions(tracer, scope, shape)
        return tuple(dict.fromkeys(additions))

    def _additions(self, tracer: Tracer, scope: Scope, shape: Shape) -> Iterator[Addition]:
        currencies, added = Currencies(self._monies, tracer, scope), dict[Leak, exp.Expr]()
        is_shown = shape.kind == "model" and not scope.expression.find_ancestor(exp.CTE, exp.Select)
        for node in _computed_by(scope):
            is_added = isinstance(node.find_ancestor(exp.Sum, exp.Select), exp.Sum)
            if lost := self._lost(currencies, node):
                query = self._count(tracer, scope, [lost])
                leak = Leak(model=shape.name, sql=node.sql(self.dialect), query=query)
                self._leaks.append((shape.table, {*tracer.flow(node, scope).sources}, leak))
                if currencies.converts_total(node):
                    self._of_totals.add(leak)
                if is_added or (is_shown and leak in self._of_totals):
                    added[leak] = lost
            elif isinstance(node, exp.Column) and (is_added or (is_shown and _is_whole(node))):
                leaks = self._leaks_into(tracer, scope, node, shape)
                leaks = [leak for leak in leaks if is_added or leak in self._of_totals]
                if leaks and (empty := as_count(node, is_null(node))):
                    yield Addition(doubt=self._count(tracer, scope, [empty]), leaks=leaks)
            elif isinstance(node, exp.Sum) and not _is_declared(node, shape):
                yield from self._mixes(currencies, node, shape)
        if added:  # One scan clears them all.
            yield Addition(doubt=self._count(tracer, scope, added.values()), leaks=tuple(added))

    def _mixes(self, currencies: Currencies, total: exp.Sum, shape: Shape) -> Iterator[Addition]:
        if mixed := currencies.mixed(total):
            several, count = mixed
            query = self._count(currencies.tracer, currencies.scope, [count])
            leak = Leak(model=shape.name, sql=total.sql(self.dialect), query=query, mixes=True)
            yield Addition(doubt=several.sql(self.dialect, identify=True), leaks=(leak,))

    def _leaks_into(self, tracer: Tracer, scope: Scope, node: exp.Expr, shape: Shape) -> list[Leak]:
        roots = self._roots(tracer, scope, node)
        passed = [(table, self.known[table].columns[column]) for table, column in roots]
        passed.append((shape.table, tracer.flow(node, scope)))
        return [
            leak
            for home, read, leak in self._leaks
            if any(table == home and read <= {*flow.sources} for table, flow in passed)
        ]

    def _lost(self, currencies: Currencies, node: exp.Expr) -> exp.Expr | None:
        if isinstance(node, exp.Case) and (skipped := currencies.unconverted(node)):
            return as_count(node, skipped)
        if not isinstance(node, _ARITHMETIC):
            return None
        lost = [
            exp.and_(exp.paren(amount.copy()).neq(0), is_null(other))
            for amount, other in ((node.left, node.right), (node.right, node.left))
            if other.find(exp.Column)
            and any(map(self._is_money, self._roots(currencies.tracer, currencies.scope, amount)))
        ]
        return as_count(node, exp.or_(*lost)) if lost else None

    def _count(self, tracer: Tracer, scope: Scope, counts: Iterable[exp.Expr]) -> str:
        query = tracer.with_real_tables(count_over(scope.expression, counts))
        return inlined(query, self._ephemeral, self.dialect).sql(self.dialect, identify=True)

    def _roots(self, tracer: Tracer, scope: Scope, node: exp.Expr) -> set[Spot]:
        """Return every column, however far upstream, that goes into an expression."""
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


def _is_whole(column: exp.Column) -> bool:
    return isinstance(column.parent, exp.Alias | exp.Select)


def _is_declared(total: exp.Sum, shape: Shape) -> bool:
    """Whether a sum needs no currency check, being declared in `not_money`, `mirrors` or `sums`."""
    column = total.find_ancestor(exp.Alias)
    return column is not None and column.alias in (*shape.not_money, *shape.amounts)
