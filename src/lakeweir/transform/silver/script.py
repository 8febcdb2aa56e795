"""Generates the SQL script that builds an entity from scratch, for `weir compile`."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from lakeweir.core.dialect import Dialect
from lakeweir.core.ports import Row, Store
from lakeweir.ingest.ledger import Ledger
from lakeweir.project.load import Project
from lakeweir.transform.silver.build import Builder
from lakeweir.transform.silver.columns import declared_headers
from lakeweir.transform.silver.compiler import EntitySql
from lakeweir.transform.silver.increment import WHOLE


@dataclass
class _Transcript:
    statements: list[str] = field(default_factory=list)

    def execute(self, *statements: str) -> None:
        self.statements += statements

    def query(self, sql: str) -> list[Row]:
        self.statements.append(sql)
        return []


def script_of(compiled: EntitySql, headers: Iterable[str]) -> str:
    """Return one entity's script. `headers` are the sender's columns in Bronze."""
    transcript = _Transcript()
    builder = Builder(compiled, transcript, {f"bronze.{compiled.name}": dict.fromkeys(headers, "")})
    builder.build_view()
    builder.build_entity(builder.stage(WHOLE))
    if compiled.entity.kind == "snapshot":
        builder.build_history(WHOLE)
    return "\n".join(f"{statement};\n" for statement in transcript.statements)


def scripts_of(
    project: Project, lake: Store, sql: Dialect, names: Collection[str]
) -> dict[str, str]:
    """Return each entity's script, parents first, for the headers that its deliveries have had."""
    parents = {name: [p.entity for p in each.parents] for name, each in project.entities.items()}
    deliveries, scripts = list(Ledger(lake).accepted()), {}
    for name in filter(names.__contains__, TopologicalSorter(parents).static_order()):
        sources = (source for a in deliveries if a.entity == name for source in a.reading.sources)
        headers = {column for source in sources for column in source.columns}
        compiled = EntitySql(project, name, sql)
        scripts[name] = script_of(compiled, headers or declared_headers(compiled.entity))
    return scripts
