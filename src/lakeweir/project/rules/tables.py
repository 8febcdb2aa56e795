"""The staging, Silver and history tables that the rules define, and their dependencies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from lakeweir.project.rules.entities import Entity


@dataclass(frozen=True)
class RuleTable:
    kind: Literal["staging", "entity", "history"]
    entity: str

    @property
    def model(self) -> str:
        """The table's model name in dbt's `ref()`."""
        return f"stg_{self.entity}" if self.kind == "staging" else self.name

    @property
    def schema(self) -> str:
        return "staging" if self.kind == "staging" else "silver"

    @property
    def name(self) -> str:
        return f"{self.entity}_history" if self.kind == "history" else self.entity

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"


def rule_tables(entities: Mapping[str, Entity]) -> Iterator[tuple[RuleTable, list[RuleTable]]]:
    """Yield each table with the tables that must be built before it."""
    for name, entity in entities.items():
        staging, silver = RuleTable("staging", name), RuleTable("entity", name)
        parents = dict.fromkeys(RuleTable("entity", each.entity) for each in entity.parents)
        yield staging, []
        yield silver, [staging, *parents]
        if entity.kind == "snapshot":
            yield RuleTable("history", name), [silver]
