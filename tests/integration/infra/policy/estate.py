"""One environment, as the real provider plans it on an empty subscription."""

from dataclasses import dataclass
from fnmatch import fnmatch

from lakeweir.project.settings.environments import Settings
from tests.integration.infra.policy.needs import Needs
from tests.integration.infra.policy.source import Source


@dataclass
class Resource:
    stack: str
    address: str
    type: str
    values: dict
    """Without those that only an apply can tell."""
    expressions: dict

    def __getitem__(self, path):
        """Such as `identity.type`. A nested block is a list, of which this takes the first."""
        value = self.values
        for key in path.split("."):
            value = next(iter(value), None) if isinstance(value, list) else value
            value = (value or {}).get(key)
        return value

    def source_of(self, argument):
        """The resource or variable from which it takes that argument."""
        return self.expressions.get(argument, {}).get("references", [None])[-1]


def planned(stack, plan):
    declared = plan["configuration"]["root_module"]["resources"]
    expressions = {each["address"]: each.get("expressions", {}) for each in declared}
    return [
        Resource(
            stack,
            each["address"],
            each["type"],
            each["change"]["after"],
            expressions.get(each["address"].partition("[")[0], {}),
        )
        for each in plan["resource_changes"]
        if each["mode"] == "managed"
    ]


@dataclass
class Estate:
    name: str
    project: Settings
    source: Source
    needs: Needs
    resources: list
    others: list
    """The other environment's resources."""

    @property
    def settings(self):
        return self.project.environments[self.name]

    @property
    def subscription_id(self):
        return f"/subscriptions/{self.settings.subscription}"

    @property
    def lake_id(self):
        return self.account_id(self.settings.names.storage)

    def group_id(self, group):
        return f"{self.subscription_id}/resourceGroups/{group}"

    def account_id(self, name):
        group = self.group_id(self.one("azurerm_storage_account", name=name)["resource_group_name"])
        return f"{group}/providers/Microsoft.Storage/storageAccounts/{name}"

    def container_id(self, name):
        return f"{self.lake_id}/blobServices/default/containers/{name}"

    def all(self, of_type, **having):
        return [
            resource
            for resource in self.resources
            if fnmatch(resource.type, of_type) and having.items() <= resource.values.items()
        ]

    def one(self, of_type, **having):
        found = self.all(of_type, **having)
        assert len(found) == 1, f"Expected one {of_type} with {having}"
        return found[0]

    def at(self, address):
        """Each instance, and each resource of a module."""
        return [each for each in self.resources if f"{each.address}.".startswith(_starts(address))]

    def roles_of(self, holder):
        assignments = self.all("azurerm_role_assignment")
        return [each for each in assignments if each.source_of("principal_id") == holder]


def _starts(address):
    return f"{address}.", f"{address}["
