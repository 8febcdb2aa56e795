"""Traces the column lineage of one SQL query, and raises rather than guess at unclear SQL."""

from collections.abc import Iterable, Iterator, Mapping

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope
from sqlglot.schema import MappingSchema

from lakeweir.transform.catalog.shapes import Flow, Shape

Columns = list[tuple[str, Flow]]
_CONSTANT = Flow(is_copy=True)
_WHOLE = (exp.Query, exp.Column)
_UNFOLLOWED = {exp.Pivot: "a pivot", exp.Columns: "columns()", exp.PositionalColumn: "#position"}


class UntraceableError(Exception):
    """A query cannot be traced. The message completes "The model's lineage is unknown, since"."""

    def __init__(self, why: str, columns: Iterable[str] = ()) -> None:
        super().__init__(why)
        self.columns = tuple(columns)
        """The names of the query's output columns, if they can be read without tracing."""


def parse(sql: str, dialect: str) -> exp.Query:
    try:
        tree = normalize_identifiers(sqlglot.parse_one(sql, read=dialect), dialect=dialect)
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        raise UntraceableError("its SQL could not be parsed") from error
    if not isinstance(tree, exp.Query):
        raise UntraceableError("its SQL is not one query")
    return tree


def trace(sql: str, dialect: str, known: Mapping[str, Shape]) -> dict[str, Flow]:
    """Return the query's columns in order, each with its sources among the `known` tables."""
    tree = parse(sql, dialect)
    is_named = all(s.output_name and not s.is_star for s in tree.selects)
    names = tree.named_selects if is_named and not tree.args.get("by_name") else []
    try:
        columns = Tracer(tree, dialect, known).columns()
    except UntraceableError as error:
        raise UntraceableError(str(error), names) from error
    except Exception as error:  # sqlglot's optimizer has no one error for what it cannot follow.
        why = str(error).partition("\n")[0].partition(". Line")[0] or type(error).__name__
        raise UntraceableError(f"its SQL could not be followed ({why})", names) from error
    if len(dict(columns)) < len(columns):
        raise UntraceableError("two of its columns have one name")
    return {name: flow if flow.sources else Flow() for name, flow in columns}


class Tracer:
    def __init__(self, tree: exp.Query, dialect: str, known: Mapping[str, Shape]) -> None:
        for node in tree.find_all(*_UNFOLLOWED):
            raise UntraceableError(f"it uses {_UNFOLLOWED[type(node)]}")
        if any(cte.args.get("recursive") for cte in tree.find_all(exp.With)):
            raise UntraceableError("it is recursive")
        self._tables = _bind_tables(tree, known)
        columns = {name: dict.fromkeys(s.columns, "unknown") for name, s in self._tables.items()}
        schema = MappingSchema({n: c for n, c in columns.items() if c}, normalize=False)
        tree = qualify(tree, dialect=dialect, schema=schema, quote_identifiers=False)
        self.scopes = traverse_scope(tree)
        self._by_query = {id(scope.expression): scope for scope in self.scopes}
        self._traced: dict[int, Columns] = {}

    def columns(self) -> Columns:
        return self._of(self.scopes[-1])

    def with_real_tables(self, query: exp.Expr) -> exp.Expr:
        """Restore the real table names in a copy of some part of the query."""
        for table in query.find_all(exp.Table):
            if shape := self._tables.get(table.name):
                schema, _, name = shape.table.rpartition(".")
                table.set("this", exp.to_identifier(name))
                table.set("db", exp.to_identifier(schema or None))
        return query

    def _of(self, scope: Scope) -> Columns:
        if id(scope) not in self._traced:
            self._traced[id(scope)] = self._trace(scope)
        return self._traced[id(scope)]

    def _trace(self, scope: Scope) -> Columns:
        query = scope.expression
        if isinstance(query, exp.Select):
            columns = [(s.output_name, self.flow(s.unalias(), scope)) for s in query.selects]
        elif isinstance(query, exp.SetOperation):
            left, right = (self._of(self.scope_of(side)) for side in (query.left, query.right))
            columns = _combined(query, left, right)
        elif isinstance(query, exp.Subquery):
            columns = self._of(self.scope_of(query))
        else:  # Values, or a function that gives rows: all that it takes goes into each column.
            taken = self._computed(query, scope)
            return [(name, taken) for name in scope.outer_columns or ["*"]]
        names = [*scope.outer_columns, *(name for name, _ in columns[len(scope.outer_columns) :])]
        return [(name, flow) for name, (_, flow) in zip(names, columns, strict=True)]

    def scope_of(self, query: exp.Expr) -> Scope:
        return self._by_query[id(query.unnest())]

    def flow(self, node: exp.Expr, scope: Scope) -> Flow:
        if isinstance(node, exp.Column):
            return self._read(node, scope)
        if isinstance(node, exp.Literal | exp.Null | exp.Boolean):
            return _CONSTANT
        if isinstance(node, exp.Paren | exp.Cast):
            return self.flow(node.this, scope)
        if isinstance(node, exp.Coalesce):
            return _either(self.flow(each, scope) for each in (node.this, *node.expressions))
        return self._computed(node, scope)

    def _computed(self, node: exp.Expr, scope: Scope) -> Flow:
        return Flow(sources=_either(self._inputs(node, scope)).sources)

    def _inputs(self, node: exp.Expr, scope: Scope) -> Iterator[Flow]:
        for part in node.walk(prune=lambda each: isinstance(each, _WHOLE) or _only_groups(each)):
            if _only_groups(part):
                continue
            if isinstance(part, exp.Query):
                yield from (flow for _, flow in self._of(self.scope_of(part)))
            elif isinstance(part, exp.Column):
                yield self._read(part, scope)
            elif isinstance(part, exp.TableColumn):
                yield from (flow for _, flow in self.source(part.name, scope))
            elif isinstance(part, exp.Star) and not isinstance(part.parent, exp.Count):
                raise UntraceableError("a * in it could not be expanded")
            elif isinstance(part, exp.Window) and part.alias:
                for window in scope.expression.args.get("windows") or ():
                    if window.name == part.alias:
                        yield from self._inputs(window, scope)

    def _read(self, column: exp.Column, scope: Scope) -> Flow:
        columns = dict(self.source(column.table, scope))
        if flow := columns.get(column.name) or columns.get("*"):
            return flow
        raise UntraceableError(f"{column.sql()} could not be found")

    def source(self, alias: str, scope: Scope) -> Columns:
        around: Scope | None = scope
        while around and alias not in around.sources:
            around = around.parent
        if around is None:
            raise UntraceableError(f"{alias or 'a column'} could not be found")
        source = around.sources[alias]
        if isinstance(source, Scope):
            columns = self._of(source)
        elif shape := self._tables.get(source.name):
            spots = ((shape.table, name) for name in shape.columns)
            columns = [(spot[1], Flow(sources=(spot,), is_copy=True)) for spot in spots]
        else:
            return [("*", self._computed(source.this, around))]
        table = around.selected_sources.get(alias, (None,))[0]
        renamed = table.alias_column_names if isinstance(table, exp.Table) else []
        return [(renamed[n] if n < len(renamed) else c, f) for n, (c, f) in enumerate(columns)]


def _only_groups(node: exp.Expr) -> bool:
    """Whether `node` is in a `partition by`, which groups rows and so is no column's source."""
    return node.arg_key == "partition_by"


def _bind_tables(tree: exp.Query, known: Mapping[str, Shape]) -> dict[str, Shape]:
    """Give each table a one-part name, so that they all fit one flat schema."""
    ctes = {cte.alias for cte in tree.find_all(exp.CTE)}
    has_star = any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star))
    bound: dict[str, Shape] = {}
    for table in list(tree.find_all(exp.Table)):
        is_cte = not table.db and table.name in ctes
        if is_cte or isinstance(table.this, exp.GenerateSeries | exp.Explode):
            continue
        name = f"{table.db}.{table.name}".lstrip(".") or table.this.sql()
        if name not in known:
            raise UntraceableError(f"the columns of {name} are unknown")
        if known[name].is_open and (has_star or not known[name].columns):
            raise UntraceableError(f"not all columns of {name} are known")
        if not table.alias:
            table.set("alias", exp.TableAlias(this=exp.to_identifier(table.name)))
        bound[flat := f"__table_{len(bound)}"] = known[name]
        table.set("this", exp.to_identifier(flat))
        table.set("db", None)
        table.set("catalog", None)
    return bound


def _combined(operation: exp.SetOperation, left: Columns, right: Columns) -> Columns:
    if isinstance(operation, exp.Except):
        return left
    if operation.args.get("by_name"):
        both = [*left, *right]
        return [(name, _either(f for n, f in both if n == name)) for name in dict(both)]
    if len(left) != len(right):
        raise UntraceableError("the sides of its union differ in width")
    return [(name, _either([a, b])) for (name, a), (_, b) in zip(left, right, strict=True)]


def _either(flows: Iterable[Flow]) -> Flow:
    each = list(flows)
    sources = dict.fromkeys(spot for flow in each for spot in flow.sources)
    return Flow(sources=tuple(sources), is_copy=all(flow.is_copy for flow in each))
