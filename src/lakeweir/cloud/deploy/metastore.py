"""What the catalog stack needs from Unity Catalog, and how an account admin provides it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Protocol

PRIVILEGES = {
    "databricks_storage_credential": "CREATE_STORAGE_CREDENTIAL",
    "databricks_credential": "CREATE_SERVICE_CREDENTIAL",
    "databricks_external_location": "CREATE_EXTERNAL_LOCATION",
    "databricks_catalog": "CREATE_CATALOG",
}
"""The metastore privilege needed to create each Terraform resource type, in dependency order."""

_CONSOLE = "https://accounts.azuredatabricks.net"
_WHO = (
    "If the account has no admin yet, a Global Administrator of the Entra tenant becomes one by "
    "signing in there."
)


class Metastore(Protocol):
    """A workspace's metastore, as this login sees it."""

    def is_attached(self) -> bool: ...

    def login(self) -> str: ...

    def lacks(self, privileges: Iterable[str]) -> list[str] | None:
        """List the privileges that the login lacks. None if the metastore does not show them."""


@dataclass(frozen=True)
class Obstacle:
    detail: str
    steps: tuple[str, ...]

    def __str__(self) -> str:
        return "\n  ".join((self.detail, *self.steps))


def not_attached(login: str, workspace: str, region: str | None) -> Obstacle:
    detail = (
        f"The workspace {workspace} has no Unity Catalog metastore. An account admin must do this:"
    )
    attach = (
        f"At {_CONSOLE}, open Catalog, then the metastore of {region}, then Workspaces, and assign "
        f"{workspace} to it. If there is none, create one, with no storage."
    )
    return Obstacle(detail, (attach, _WHO, *_to_grant(login, PRIVILEGES.values())))


def not_granted(login: str, privileges: Collection[str]) -> Obstacle:
    detail = f"{login} lacks {_as_sql(privileges)} on the metastore."
    return Obstacle(detail, _to_grant(login, privileges))


def _to_grant(login: str, privileges: Iterable[str]) -> tuple[str, ...]:
    return (
        "An account admin or a metastore admin gives these rights, in a workspace under Catalog, "
        "Metastore, Permissions, or with:",
        f"GRANT {_as_sql(privileges)} ON METASTORE TO `{login}`;",
    )


def _as_sql(privileges: Iterable[str]) -> str:
    return ", ".join(privileges).replace("_", " ")
