"""What the catalog stack needs of Unity Catalog, and what an account admin must do to give it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Protocol

PRIVILEGES = {
    "databricks_storage_credential": "CREATE_STORAGE_CREDENTIAL",
    "databricks_credential": "CREATE_SERVICE_CREDENTIAL",
    "databricks_external_location": "CREATE_EXTERNAL_LOCATION",
    "databricks_catalog": "CREATE_CATALOG",
}
"""On the metastore, by the type of resource that it takes to make."""

_CONSOLE = "https://accounts.azuredatabricks.net"
_WHO = (
    "If the account has no admin yet, a Global Administrator of the Entra tenant becomes one by "
    "signing in there."
)


class Metastore(Protocol):
    """The one that a workspace is attached to, as this login sees it."""

    def is_attached(self) -> bool: ...

    def login(self) -> str: ...

    def lacks(self, privileges: Iterable[str]) -> list[str] | None:
        """None if it does not say."""


@dataclass(frozen=True)
class Obstacle:
    detail: str
    steps: tuple[str, ...]

    def __str__(self) -> str:
        return "\n  ".join((self.detail, *self.steps))


def not_attached(login: str, workspace: str, region: str | None) -> Obstacle:
    detail = f"The workspace {workspace} has no Unity Catalog metastore. It takes an account admin:"
    attach = (
        f"At {_CONSOLE}, open Catalog, then the metastore of {region}, then Workspaces, and assign "
        f"{workspace} to it. If there is none, create one, with no storage."
    )
    return Obstacle(detail, (attach, _WHO, *_to_grant(login, PRIVILEGES.values())))


def not_granted(login: str, privileges: Collection[str]) -> Obstacle:
    detail = f"{login} lacks {_spelt(privileges)} on the metastore."
    return Obstacle(detail, _to_grant(login, privileges))


def _to_grant(login: str, privileges: Iterable[str]) -> tuple[str, ...]:
    return (
        "An account admin or a metastore admin gives these rights, in a workspace under Catalog, "
        "Metastore, Permissions, or with:",
        f"GRANT {_spelt(privileges)} ON METASTORE TO `{login}`;",
    )


def _spelt(privileges: Iterable[str]) -> str:
    return ", ".join(privileges).replace("_", " ")
