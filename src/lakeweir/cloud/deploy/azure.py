"""The Azure and Databricks services that a deployment and the doctor use."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Protocol

from lakeweir.cloud.deploy.metastore import Metastore
from lakeweir.core.errors import UsageError
from lakeweir.guard.generation import Generation
from lakeweir.guard.ports import CostFeed, Presence, PriceList, Workspace
from lakeweir.project.settings.environments import Environment
from lakeweir.project.settings.names import Names


class Account(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def state(self) -> str: ...

    @property
    def offer(self) -> str: ...

    @property
    def spending_limit(self) -> str: ...


class LogicApp(Protocol):
    @property
    def is_looking(self) -> bool: ...

    @property
    def client_id(self) -> str | None: ...


class Subscription(Protocol):
    scope: str

    def account(self) -> Account: ...

    def groups(self) -> Mapping[str, Mapping[str, str]]:
        """Return each resource group's tags, by the group's name."""

    def lacks(self, scope: str, actions: Iterable[str], *, on_data: bool = False) -> list[str]:
        """List the actions that none of this login's roles allows in the scope."""

    def is_registered(self, provider: str) -> bool: ...

    def databricks_regions(self) -> set[str]: ...

    def flex_regions(self) -> set[str]: ...

    def why_unavailable(self, storage_account: str) -> str | None: ...

    def logic_app(self, group: str, name: str) -> LogicApp | None: ...


class Resources(Protocol):
    def has_storage_account(self, group: str, name: str) -> bool: ...

    def workspaces_in(self, group: str) -> list[Workspace]: ...

    def presence(self, resource_id: str) -> Presence: ...

    def trial_end(self, workspace_id: str) -> datetime | None: ...

    def existing(self, names: Names) -> Generation | None:
        """Find the workspace in Azure, whether or not Terraform has recorded it."""


class Administration(Protocol):
    def is_admin(self, application_id: str) -> bool: ...

    def make_admin(self, application_id: str, name: str) -> None: ...

    def confine_starter_warehouse(self) -> None: ...

    def reclaim(self, resource_type: str, name: str) -> bool:
        """Bind an earlier workspace's catalog object to this one. False if it does not exist."""

    def warehouses(self) -> dict[str, str]:
        """List the SQL warehouses' names, by id."""


@dataclass(frozen=True)
class Azure:
    """The Azure services of one environment. It caches what it reads, so make one per command."""

    settings: Environment
    sign_in: Callable[[], str | None]
    subscription: Subscription
    resources: Resources
    bill: CostFeed
    price_list: PriceList | None
    administration: Callable[[str, str | None], Administration]
    """Opens a workspace's admin API by URL. Given its Azure id, an Azure role grants admin."""
    metastore: Callable[[str], Metastore]
    """Opens a workspace's metastore, given the workspace's URL."""

    @property
    def names(self) -> Names:
        if not self.settings.storage:
            raise UsageError("weir.yml names no `storage`.")
        return self.settings.names

    @cached_property
    def login(self) -> str:
        """The object id of whoever is signed in."""
        return self.sign_in() or "OBJECT_ID"

    @cached_property
    def account(self) -> Account:
        return self.subscription.account()

    @cached_property
    def groups(self) -> Mapping[str, Mapping[str, str]]:
        return self.subscription.groups()

    @cached_property
    def has_lake(self) -> bool:
        return self.resources.has_storage_account(self.names.foundation_group, self.names.storage)

    @cached_property
    def has_state(self) -> bool:
        """Whether the storage account for Terraform's state exists."""
        return self.resources.has_storage_account(self.names.state_group, self.names.state_account)

    def workspaces(self) -> list[Workspace]:
        return self.resources.workspaces_in(self.names.workspace_group)

    def administer(self, generation: Generation) -> Administration:
        return self.administration(generation.workspace_url, generation.workspace_id)

    def group(self, name: str) -> str:
        return f"{self.subscription.scope}/resourceGroups/{name}"

    def to_grant(self, role: str, scope: str) -> str:
        return f'az role assignment create --assignee {self.login} --role "{role}" --scope {scope}'

    def to_register(self, provider: str) -> str:
        subscription = self.settings.subscription
        return f"az provider register --namespace {provider} --subscription {subscription} --wait"
