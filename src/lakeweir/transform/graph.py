"""The types of a project's build graph, whose nodes are Silver tables, models, seeds and tests."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from lakeweir.core.errors import Problem
from lakeweir.core.records import Value
from lakeweir.project.meta import Days, Meta

_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/|\{#.*?#\}|'[^'\n]*'", re.DOTALL)


class Node(Value):
    id: str
    name: str
    kind: str
    """`staging`, `entity` or `history`, or for dbt's nodes a materialization, `seed` or `test`."""
    table: str | None
    parents: tuple[str, ...]
    sources: tuple[str, ...]
    fingerprint: str
    file: str
    entity: str = ""
    """The entity whose rules define it. Empty for dbt's nodes."""
    is_latest_snapshot: bool = False
    """Whether it is a snapshot entity's current table, rather than its history."""
    rate_day: str | None = None
    """For the Silver table of the reporting currency's rates, its day column."""
    has_hooks: bool = False
    """Whether the node or the dbt project has dbt hooks, which may write to any table."""
    selector: str = ""
    config: dict[str, Any] = Field(default_factory=dict)
    code: str = ""
    described_in: str | None = None
    description: str = ""
    columns: dict[str, str] = Field(default_factory=dict)
    """The columns that dbt's YAML lists, with their descriptions."""

    @property
    def is_generated(self) -> bool:
        return bool(self.entity)

    @property
    def days(self) -> Days | None:
        """An incremental model's `meta.days` setting. Use it only after validating `meta`."""
        if self.kind != "incremental":
            return None
        return Meta.model_validate(self.config["meta"]).days

    @property
    def converts(self) -> bool:
        return bool((self.config.get("meta") or {}).get("converts"))

    @property
    def merges(self) -> bool:
        return self.kind == "incremental" and not self.days

    @property
    def bare_code(self) -> str:
        """Its code with comments and string literals blanked out, and line numbers unchanged."""
        return _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), self.code)

    def problem_at(self, position: int, message: str) -> Problem:
        line = self.bare_code.count("\n", 0, position) + 1
        return Problem(f"dbt/{self.file}", line, f"{self.name} {message}")


Graph = Mapping[str, Node]
"""Nodes by id, parents first."""
