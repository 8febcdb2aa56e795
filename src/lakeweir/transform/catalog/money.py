"""Traces which values in a model's SQL are money that is still in its original currency."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.factors import signed_by
from lakeweir.transform.catalog.shapes import Flow, Shape, Spot
from lakeweir.transform.catalog.tracing import Tracer

_KEEPS_CURRENCY = (
    *(exp.Alias, exp.Paren, exp.Cast, exp.Neg, exp.Abs, exp.Round, exp.Nullif),
    *(exp.Sum, exp.Min, exp.Max, exp.Filter, exp.Window),
)


@dataclass(frozen=True)
class Money:
    currencies: frozenset[Spot] = frozenset()
    """Silver's currency columns for this value: ("", "GBP") if fixed, and none for a constant."""
    is_total: bool = False


@dataclass
class MoneyTracer:
    """Works out whether an expression is money, and its currency. Feed it models parents first."""

    entities: Mapping[str, Entity]
    known: Mapping[str, Shape]
    _of_models: dict[Spot, Money | None] = field(default_factory=dict)

    def note(self, shape: Shape, tracer: Tracer) -> None:
        for n, (name, _) in enumerate(tracer.columns()):
            self._of_models[shape.table, name] = self._given(tracer, tracer.scopes[-1], n)

    def of(self, tracer: Tracer, scope: Scope, node: exp.Expr) -> Money | None:
        if isinstance(node, exp.Literal | exp.Null):
            return Money()
        if isinstance(node, exp.Column):
            return self._read(tracer, scope, node)
        money = _together(self.of(tracer, scope, part) for part in _parts(node))
        return Money(money.currencies, True) if money and isinstance(node, exp.Sum) else money

    def origins(self, flow: Flow) -> set[Spot]:
        """Return the columns, however far upstream, whose values a flow copies."""
        origins: set[Spot] = set()
        for table, column in flow.sources if flow.is_copy else ():
            origins |= {(table, column), *self.origins(self.known[table].columns[column])}
        return origins

    def names_currency(self, flow: Flow, money: Money) -> bool:
        return bool(money.currencies) and money.currencies <= self.origins(flow)

    def _read(self, tracer: Tracer, scope: Scope, column: exp.Column) -> Money | None:
        source = scope.sources.get(column.table)
        if not isinstance(source, Scope):
            flow = tracer.flow(column, scope)
            return _together(map(self._stored, flow.sources if flow.is_copy else ()))
        names = [name for name, _ in tracer.source(column.table, scope)]
        is_named = column.name in names
        return self._given(tracer, source, names.index(column.name)) if is_named else None

    def _given(self, tracer: Tracer, scope: Scope, position: int) -> Money | None:
        query = scope.expression
        if isinstance(query, exp.Select):
            return self.of(tracer, scope, query.selects[position])
        if not isinstance(query, exp.Union) or query.args.get("by_name"):
            return None
        sides = (tracer.scope_of(side) for side in (query.left, query.right))
        return _together(self._given(tracer, side, position) for side in sides)

    def _stored(self, spot: Spot) -> Money | None:
        shape, column = self.known[spot[0]], spot[1]
        if shape.kind not in ("silver", "history"):
            return self._of_models.get(spot)
        entity = self.entities[shape.name]
        if column not in entity.money_columns:
            return None
        if any(sign in (entity.columns[column].compute or "") for sign in "*/"):
            return None  # It may have been converted, whatever currency the rules leave it with.
        if named_in := entity.currency_column_of(column):
            return Money(frozenset({(f"silver.{shape.name}", named_in)}))
        currency = entity.currency_of(column)
        return Money(frozenset({("", (currency and currency.code) or "")}))


def _parts(node: exp.Expr) -> Iterator[exp.Expr]:
    """Yield the operands whose currency an expression keeps, such as `a` and `b` in `a + b`."""
    if isinstance(node, _KEEPS_CURRENCY):
        yield node.this
    elif signed := signed_by(node):
        yield signed
    elif isinstance(node, exp.Add | exp.Sub | exp.Coalesce):
        yield from node.iter_expressions()
    elif isinstance(node, exp.If | exp.Case):
        yield from (part for part in node.iter_expressions() if part.arg_key != "this")


def _together(each: Iterable[Money | None]) -> Money | None:
    parts = list(each)
    monies = [part for part in parts if part]
    if not parts or len(monies) < len(parts):
        return None
    currencies = frozenset(spot for money in monies for spot in money.currencies)
    return Money(currencies, any(money.is_total for money in monies))
