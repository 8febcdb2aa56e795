"""A project whose environments are in the loopback subscription, and Terraform in it."""

import json

import yaml

from tests.integration.infra.toolchain import ROOT, terraform
from tests.standins.azure.management import SUBSCRIPTION

AZURE_STACKS = ("bootstrap", "foundation", "workspace")
EVERY_CHOICE = {
    "bootstrap": {
        "github_subject_prefix": "repo:example@1/ridge@2",
        "operators": ["00000000-0000-0000-0000-000000000001"],
    },
    "foundation": {
        "exchange_rate": 1.001,
        "export_readers": ["00000000-0000-0000-0000-000000000003"],
    },
    "workspace": {"nat_gateway": True, "private_endpoints": True},
}
APPLY_FLAGS = "-parallelism=50"
"""The provider sleeps for 20 seconds after each role assignment, so they had better overlap."""

_OWN_SETTINGS = {
    "dev": {"storage": "ridgedev"},
    "prod": {
        "storage": "ridgeprodwithalongername",
        "mail": {"host": "smtp.example.com", "sender": "weir@example.com", "user": "weir"},
        "pulls": {"payments_api": "1h"},
        "senders": {
            "acme": {"identity": "00000000-0000-0000-0000-00000000000a", "entities": "payment"},
            "acme-2": {"identity": ["00000000-0000-0000-0000-00000000000b"], "entities": "payment"},
        },
        "budget": {"monthly": 450, "kill_at": 400, "alerts": [225, 360, 450]},
    },
}
_LOCAL_STATE = 'terraform {\n  backend "local" {}\n}\n'
_WITHOUT_WAITS = """
resource "azurerm_management_lock" "lake" {
  count = 0
}

resource "azurerm_key_vault" "this" {
  public_network_access_enabled = false
}
"""


def write_settings(project, management):
    """The repository's weir.yml, with what only a user can fill in."""
    settings = yaml.safe_load((ROOT / "weir.yml").read_text())
    for name, own in _OWN_SETTINGS.items():
        settings["environments"][name] |= own | {
            "subscription": SUBSCRIPTION,
            "region": "UK South",
            "recipients": [f"{name}@example.com"],
            "management": management,
        }
    (project / "weir.yml").write_text(yaml.safe_dump(settings))


def skip_fixed_waits(project):
    """The provider sleeps for two minutes after making a lock or a public vault, come what may."""
    (project / "infra/stacks/foundation/quick_override.tf").write_text(_WITHOUT_WAITS)


class Deployment:
    """One environment's stacks. `choices` are variables, by stack."""

    def __init__(self, project, subscription, environment, choices=None):
        self._project, self._subscription = project, subscription
        self._environment, self._choices = environment, choices or {}

    def keep_state_locally(self, stack):
        (self._folder(stack) / "local_override.tf").write_text(_LOCAL_STATE)
        self._terraform(stack, "init")

    def plan(self, stack):
        """As `terraform show -json` gives it."""
        self._terraform(stack, "plan", "-out=plan", *self._variables(stack))
        return json.loads(self._terraform(stack, "show", "-json", "plan"))

    def _variables(self, stack):
        chosen = self._folder(stack) / "chosen.tfvars.json"
        chosen.write_text(json.dumps(self._choices.get(stack, {})))
        return f"-var-file=../../envs/{self._environment}/{stack}.tfvars", f"-var-file={chosen}"

    def _folder(self, stack):
        return self._project / "infra/stacks" / stack

    def _terraform(self, stack, *arguments):
        return terraform(self._folder(stack), *arguments, env=self._subscription.environment).stdout
