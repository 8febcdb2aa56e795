"""The semantic model, as its TMDL has it: names, measures, relationships and queries."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from lakeweir.core.errors import Problem, suggest
from lakeweir.outputs.powerbi.model import Kind
from tests.unit.outputs.powerbi.validation.queries import (
    GoldColumns,
    expression_faults,
    is_balanced,
    partition_faults,
)
from tests.unit.outputs.powerbi.validation.tmdl import NAME, Node, parse, unquoted

_DAX = re.compile(
    r"""//[^\n]*|(?P<text>"(?:[^"]|"")*")"""
    r"""|(?=['\[])(?P<table>'(?:[^']|'')*')?(?:\[(?P<name>(?:[^\]]|\]\])*)\])?"""
)


@dataclass(frozen=True)
class SemanticModel:
    folder: str
    root: Node

    @classmethod
    def read(
        cls, folder: str, texts: Mapping[str, str], problems: list[Problem]
    ) -> "SemanticModel":
        ours = (path for path in texts if path.startswith(f"{folder}/") and path.endswith(".tmdl"))
        nodes = [node for path in ours for node in parse(path, texts[path], problems).children]
        return cls(folder, Node("file", folder, 1, children=nodes))

    @cached_property
    def tables(self) -> dict[str, Node]:
        return {table.name: table for table in self.root.all("table")}

    @cached_property
    def measures(self) -> list[Node]:
        return [measure for table in self.root.all("table") for measure in table.all("measure")]

    def lacks(self, table: str, kind: str | None = None, name: str = "") -> str | None:
        """What is wrong, unless the model has that table, or that column or measure of it."""
        if table not in self.tables:
            return f"the model has no table {table!r}; {suggest(table, self.tables)}"
        names = [each.name for each in self.tables[table].all(kind or "")]
        if kind and name not in names:
            return f"the model has no {kind} {name!r} in {table}; {suggest(name, names)}"
        return None

    def problems(self, gold: GoldColumns) -> Iterator[Problem]:
        for kind in ("database", "model"):
            if len(self.root.all(kind)) != 1:
                file = f"{self.folder}/definition/{kind}.tmdl"
                yield Problem(file, 1, f"must start with the line `{kind}`")
        listed = [each.name for each in self.root.all("ref table")]
        for each in self.root.all("ref table"):
            yield from _problems(each, [self.lacks(each.name)])
        yield from _repeated([*self.root.all("table"), *self.root.all("expression")])
        yield from _repeated(self.measures)
        yield from _repeated(self.root.all("relationship"))
        for expression in self.root.all("expression"):
            yield from _problems(expression, expression_faults(expression.expression, gold))
        for table in self.root.all("table"):
            if table.name not in listed:
                yield table.problem("model.tmdl has no `ref table` for it")
            yield from _table_problems(table, gold)
        for measure in self.measures:
            yield from _problems(measure, self._dax_faults(measure))
        yield from self._relationship_problems()

    def _dax_faults(self, measure: Node) -> Iterator[str | None]:
        bare = _DAX.sub("", measure.expression)
        if not is_balanced(bare) or "'" in bare:
            yield "has a bracket or a quote that is not closed"
        names = [each.name for each in self.measures if each is not measure]
        for found in _DAX.finditer(measure.expression):
            name = (found["name"] or "").replace("]]", "]")
            if found["table"]:
                yield self.lacks(unquoted(found["table"]), "column" if name else None, name)
            elif name and name not in names:
                yield f"the model has no other measure {name!r}; {suggest(name, names)}"

    def _relationship_problems(self) -> Iterator[Problem]:
        """In a star whose every path is one step long, no filter has two ways to go."""
        paths: list[tuple[str, str]] = []
        for relationship in self.root.all("relationship"):
            ends = [_end(relationship, side) for side in ("fromColumn", "toColumn")]
            if faults := list(filter(None, (self.lacks(t, "column", c) for t, c in ends))):
                yield from _problems(relationship, faults)
                continue
            columns = (c for t, n in ends for c in self.tables[t].all("column") if c.name == n)
            if len({column.properties.get("dataType") for column in columns}) > 1:
                yield relationship.problem("joins columns of two types")
            (many, _), (one, _) = ends
            if relationship.properties.get("isActive") != "false":
                if (many, one) in paths or any(many == to or one == of for of, to in paths):
                    yield relationship.problem(f"may give {one} a second way to filter {many}")
                paths.append((many, one))


def _table_problems(table: Node, gold: GoldColumns) -> Iterator[Problem]:
    columns = table.all("column")
    yield from _repeated([*columns, *table.all("measure")])
    types = {kind.tmdl for kind in Kind}
    for column in columns:
        if (found := column.properties.get("dataType", "")) not in types:
            yield column.problem(f"no type {found!r}; {suggest(found, types)}")
    sources = [source for each in table.all("partition") for source in each.all("source")]
    if not sources:
        yield table.problem("has no partition with a source")
    wanted = [column.properties.get("sourceColumn", "") for column in columns]
    for source in sources:
        yield from _problems(source, expression_faults(source.expression, gold))
        yield from _problems(source, partition_faults(source.expression, gold, wanted))


def _end(relationship: Node, side: str) -> tuple[str, str]:
    text = relationship.properties.get(side, "")
    found = re.fullmatch(rf"({NAME})\.({NAME})", text)
    return (unquoted(found[1]), unquoted(found[2])) if found else (text, "")


def _repeated(nodes: Iterable[Node]) -> Iterator[Problem]:
    seen: dict[str, Node] = {}
    for node in nodes:
        if (first := seen.setdefault(node.name.casefold(), node)) is not node:
            yield node.problem(f"has the name of the {first.kind} at {first.file}:{first.line}")


def _problems(node: Node, faults: Iterable[str | None]) -> Iterator[Problem]:
    return (node.problem(fault) for fault in faults if fault)
