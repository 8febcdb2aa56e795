"""The environment's place in Azure, as far as the doctor has looked."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from lakeweir.core.errors import UsageError
from lakeweir.guard.ports import CostFeed, Presence, Workspace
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

    def groups(self) -> Iterable[str]: ...

    def lacks(self, scope: str, actions: Iterable[str], *, on_data: bool = False) -> list[str]:
        """Those that none of this login's roles allows there."""

    def is_registered(self, provider: str) -> bool: ...

    def databricks_regions(self) -> set[str]: ...

    def flex_regions(self) -> set[str]: ...

    def why_unavailable(self, storage_account: str) -> str | None: ...

    def logic_app(self, group: str, name: str) -> LogicApp | None: ...


class Resources(Protocol):
    def has_storage_account(self, group: str, name: str) -> bool: ...

    def workspaces_in(self, group: str) -> list[Workspace]: ...

    def presence(self, resource_id: str) -> Presence: ...


@dataclass(frozen=True)
class Azure:
    settings: Environment
    login: str
    """Its object id."""
    subscription: Subscription
    resources: Resources
    bill: CostFeed

    @property
    def names(self) -> Names:
        if not self.settings.storage:
            raise UsageError("weir.yml names no `storage`.")
        return self.settings.names

    @cached_property
    def account(self) -> Account:
        return self.subscription.account()

    @cached_property
    def has_lake(self) -> bool:
        return self.resources.has_storage_account(self.names.foundation_group, self.names.storage)

    @cached_property
    def has_state(self) -> bool:
        return self.resources.has_storage_account(self.names.state_group, self.names.state_account)

    def group(self, name: str) -> str:
        return f"{self.subscription.scope}/resourceGroups/{name}"

    def to_grant(self, role: str, scope: str) -> str:
        return f'az role assignment create --assignee {self.login} --role "{role}" --scope {scope}'

    def to_register(self, provider: str) -> str:
        subscription = self.settings.subscription
        return f"az provider register --namespace {provider} --subscription {subscription} --wait"
