"""Finds where a model's `select` adds different currencies together, or converts them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from lakeweir.transform.catalog.counting import as_count, is_null, is_windowed
from lakeweir.transform.catalog.money import Money, MoneyTracer
from lakeweir.transform.catalog.tracing import Tracer


@dataclass(frozen=True)
class Currencies:
    monies: MoneyTracer
    tracer: Tracer
    scope: Scope

    def mixed(self, total: exp.Sum) -> tuple[exp.Query, exp.Expr] | None:
        """Return a cheap test for several currencies in Silver, and a count of mixed sums."""
        whole: exp.Expr = total.parent if isinstance(total.parent, exp.Filter) else total
        whole = whole.parent if is_windowed(total) and whole.parent else whole
        money = self._money(total.this)
        if not (money and money.currencies):
            return None
        if any(self._names(each, money) for each in self._grouping(whole)):
            return None
        if not (currency := self._currency(total.this, money)):
            return None
        is_grouped = self.scope.expression.args.get("group") or total.this.find(exp.Sum)
        if is_grouped and is_windowed(total):
            currency = exp.Max(this=currency)
        counting = exp.case().when(exp.paren(total.this.copy()).neq(0), exp.Upper(this=currency))
        least, most = (
            whole.transform(lambda n, end=end: end(this=counting.copy()) if n == total else n)
            for end in (exp.Min, exp.Max)
        )
        count = as_count(whole, least.neq(most))
        return (_several(money), count) if count else None

    def unconverted(self, case: exp.Case) -> exp.Expr | None:
        """Return a condition for the rows whose currency a converting `case` does not cover."""
        branches = case.args["ifs"]
        values = [branch.args["true"] for branch in branches]
        if case.args.get("default") or not any(each.find(exp.Mul, exp.Div) for each in values):
            return None
        conditions = filter(None, (case.this, *(branch.this for branch in branches)))
        read = [column for each in conditions for column in each.find_all(exp.Column)]
        for value in values:
            if (money := self._money(value)) and read and all(self._names(c, money) for c in read):
                taken = case.copy()
                for branch in taken.args["ifs"]:
                    branch.set("true", exp.true())
                return exp.and_(exp.paren(value.copy()).neq(0), is_null(taken))
        return None

    def converts_total(self, node: exp.Expr) -> bool:
        """Whether `node` converts a sum by a rate. Division counts only if joined by currency."""
        if isinstance(node, exp.Mul):
            pairs = (node.left, node.right), (node.right, node.left)
            return any(self._total(total) and self._is_rate(rate) for total, rate in pairs)
        if not (isinstance(node, exp.Div) and (money := self._total(node.left))):
            return False
        joins = self.scope.expression.args.get("joins") or ()
        joined_by = (column for join in joins for column in _columns(join.args.get("on")))
        return self._is_rate(node.right) and any(self._names(c, money) for c in joined_by)

    def _total(self, node: exp.Expr) -> Money | None:
        money = self._money(node)
        return money if money and money.is_total and money.currencies else None

    def _is_rate(self, node: exp.Expr) -> bool:
        """Whether `node` could be an exchange rate: a Silver or seed value that is not money."""

        def is_given(column: exp.Column) -> bool:
            origins = self.monies.origins(self.tracer.flow(column, self.scope))
            shapes = (self.monies.known[table] for table, _ in origins)
            is_stored = any(each.kind == "silver" or each.file.endswith(".csv") for each in shapes)
            return is_stored and not self._money(column)

        return not node.find(exp.Sum, exp.Count, exp.Window) and all(map(is_given, _columns(node)))

    def _money(self, node: exp.Expr) -> Money | None:
        return self.monies.of(self.tracer, self.scope, node)

    def _names(self, node: exp.Expr, money: Money) -> bool:
        return self.monies.names_currency(self.tracer.flow(node, self.scope), money)

    def _grouping(self, whole: exp.Expr) -> list[exp.Expr]:
        if isinstance(whole, exp.Window):
            return list(whole.args.get("partition_by") or ())
        select = self.scope.expression
        group = select.args.get("group") or exp.Group()
        return [each.unalias() for each in (select if group.args.get("all") else group).expressions]

    def _currency(self, amount: exp.Expr, money: Money) -> exp.Expr | None:
        """Return SQL for an amount's currency: a column beside it, or else a lookup in Silver."""
        tables = {c.table for c in _columns(amount) if self._money(c) and c.table}
        if len(tables) != 1:
            return None
        (table,) = tables
        beside = [
            (exp.column(name, table), self.monies.origins(flow))
            for name, flow in self.tracer.source(table, self.scope)
        ]

        def copy_of(*spots: tuple[str, str]) -> exp.Column | None:
            return next((column for column, origins in beside if {*spots} <= origins), None)

        if currency := copy_of(*money.currencies):
            return currency
        (silver, named_in), *others = money.currencies
        key = self.monies.entities[self.monies.known[silver].name].key if silver else ()
        copies = {part: copy for part in key if (copy := copy_of((silver, part)))}
        if others or not key or len(copies) < len(key):
            return None
        pairs = ((exp.column(part, "_silver"), copies[part]) for part in key)
        same = (exp.cast(a, "text").eq(exp.cast(b, "text")) for a, b in pairs)
        found = exp.select(exp.Max(this=exp.column(named_in, "_silver"))).where(*same)
        return found.from_(_table(silver).as_("_silver")).subquery()


def _columns(node: exp.Expr | None) -> Iterator[exp.Column]:
    parts = node.walk(prune=lambda each: isinstance(each, exp.Query)) if node else ()
    return (part for part in parts if isinstance(part, exp.Column))


def _table(name: str) -> exp.Table:
    schema, _, table = name.partition(".")
    return exp.table_(table, schema)


def _several(money: Money) -> exp.Query:
    each: list[exp.Query] = [
        exp.select(exp.column(column).as_("currency")).from_(_table(table))
        for table, column in sorted(money.currencies)
    ]
    named = reduce(lambda left, right: left.union(right), each)
    return exp.select("count(distinct currency) - 1 as faults").from_(named.subquery("named"))
