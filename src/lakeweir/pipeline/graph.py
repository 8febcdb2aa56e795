"""The dbt project as a run sees it: its nodes, and their order."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from lakeweir.errors import Problem
from lakeweir.project.meta import Days, Meta

_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/|\{#.*?#\}|'[^'\n]*'", re.DOTALL)


@dataclass(frozen=True)
class Node:
    """A model, seed or test."""

    id: str
    name: str
    selector: str
    kind: str
    """A model's materialization, or `seed` or `test`."""
    table: str | None
    parents: tuple[str, ...]
    sources: tuple[str, ...]
    fingerprint: str
    is_generated: bool
    config: Mapping[str, object]
    code: str
    file: str
    described_in: str | None
    description: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Those that dbt's YAML lists, with their descriptions."""

    @property
    def days(self) -> Days | None:
        """Only for a graph whose `meta` has been validated."""
        if self.is_generated or self.kind != "incremental":
            return None
        return Meta.model_validate(self.config["meta"]).days

    @property
    def merges(self) -> bool:
        """On its grain, as opposed to replacing days."""
        return self.kind == "incremental" and not self.days

    @property
    def is_latest_snapshot(self) -> bool:
        """As opposed to its history."""
        meta = self.config.get("meta")
        return self.kind == "weir_silver" and isinstance(meta, dict) and meta["kind"] == "snapshot"

    @property
    def bare_code(self) -> str:
        """Without comments and quoted text, and with every line where it was."""
        return _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), self.code)

    def problem_at(self, position: int, message: str) -> Problem:
        """The position is in `bare_code`."""
        line = self.bare_code.count("\n", 0, position) + 1
        return Problem(f"dbt/{self.file}", line, f"{self.name} {message}")


Graph = Mapping[str, Node]
"""Nodes by id, parents first."""
