"""A Terraform plan of one stack."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

WORKSPACE = "azurerm_databricks_workspace"
_ACTIONS = {
    frozenset({"create"}): "create",
    frozenset({"update"}): "update",
    frozenset({"delete"}): "destroy",
    frozenset({"create", "delete"}): "replace",
}


@dataclass(frozen=True)
class Resource:
    address: str
    type: str
    action: str | None
    values: dict[str, Any]
    """The attributes after the apply, as far as they are known."""
    changed: tuple[str, ...] = ()
    """The names of the arguments that cause an update or a replacement."""
    is_tainted: bool = False

    @property
    def is_lost(self) -> bool:
        return self.action in ("destroy", "replace")

    @property
    def name(self) -> str:
        """Its name in Azure or Unity Catalog."""
        return ".".join(filter(None, map(self.values.get, ("catalog_name", "name"))))


@dataclass(frozen=True)
class Plan:
    stack: str
    resources: tuple[Resource, ...]
    file: Path
    has_work: bool
    """True if applying would change the state, even if only by an output or an import."""

    @classmethod
    def of(cls, stack: str, shown: dict[str, Any], file: Path) -> Self:
        """Build a plan from the output of `terraform show -json`."""
        managed = (each for each in shown.get("resource_changes", ()) if each["mode"] == "managed")
        return cls(stack, tuple(map(_resource, managed)), file, shown["applyable"])

    @property
    def changes(self) -> list[Resource]:
        return [resource for resource in self.resources if resource.action]

    @property
    def losses(self) -> list[str]:
        """The addresses of what it would destroy or replace."""
        return [each.address for each in self.resources if each.is_lost]

    def creates(self, *types: str) -> list[Resource]:
        return [each for each in self.resources if each.action == "create" and each.type in types]


def _resource(planned: dict[str, Any]) -> Resource:
    change = planned["change"]
    action = _ACTIONS.get(frozenset(change["actions"]))
    is_tainted = planned.get("action_reason") == "replace_because_tainted"
    changed = tuple(_changed(change)) if action in ("update", "replace") and not is_tainted else ()
    values = change["after"] or {}
    return Resource(planned["address"], planned["type"], action, values, changed, is_tainted)


def _changed(change: dict[str, Any]) -> Iterator[str]:
    if forced := change.get("replace_paths"):
        return (str(path[0]) for path in forced)
    return (name for name, value in change["after"].items() if change["before"].get(name) != value)
