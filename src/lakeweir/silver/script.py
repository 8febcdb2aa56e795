"""The statements that build an entity from nothing, for a person to read or to run."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from lakeweir.ports import Row
from lakeweir.silver.build import Builder
from lakeweir.silver.compiler import EntitySql
from lakeweir.silver.increment import WHOLE


@dataclass
class _Transcript:
    statements: list[str] = field(default_factory=list)

    def execute(self, *statements: str) -> None:
        self.statements += statements

    def query(self, sql: str) -> list[Row]:
        self.statements.append(sql)
        return []


def script_of(compiled: EntitySql, headers: Iterable[str]) -> str:
    """`headers` are the sender's columns in Bronze."""
    transcript = _Transcript()
    builder = Builder(compiled, transcript, {f"bronze.{compiled.name}": dict.fromkeys(headers, "")})
    builder.build_view()
    builder.build_entity(builder.stage(WHOLE))
    if compiled.entity.kind == "snapshot":
        builder.build_history(WHOLE)
    return "\n".join(f"{statement};\n" for statement in transcript.statements)
