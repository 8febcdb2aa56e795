"""Terraform in outline, for tests of the order of a deployment. The drill uses the real one."""

import json
from pathlib import Path

from lakeweir.core.errors import ServiceError
from tests.integration.cloud.harness import CATALOG, LAKE_URL, WAREHOUSE
from tests.standins.azure import arm

_STATE, _WORKSPACE = "azurerm_storage_account.state", "azurerm_databricks_workspace.this"


class SketchedTerraform:
    def __init__(self, on_new_workspace):
        self.stacks = {
            "bootstrap": [_STATE],
            "foundation": [
                "azurerm_storage_container.lake",
                "azurerm_log_analytics_workspace.this",
            ],
            "workspace": [_WORKSPACE, "azurerm_nat_gateway.this", "azurerm_public_ip.this"],
            "catalog": ["databricks_catalog.books"],
        }
        self.existing, self.forced, self.workspaces = set(), {}, 0
        """`forced` gives, by address, the argument that makes a plan replace it."""
        self.updated = set()
        """The addresses that a plan changes in place."""
        self.defaults = {}
        """By stack, the variables that came through the environment."""
        self._states, self._backends, self._plans = {}, {}, {}
        self._on_new_workspace = on_new_workspace

    @property
    def has_state_storage(self):
        return _STATE in self.existing

    def __call__(self, arguments, folder, environment):
        verb, *options = arguments
        given = dict(o.split("=", 2)[1:] for o in options if o.startswith(("-backend", "-var=")))
        if defaults := {k: v for k, v in environment.items() if k.startswith("TF_VAR_")}:
            self.defaults[folder.name] = defaults
        if verb == "init":
            return self._init(folder, given, migrates="-migrate-state" in options)
        backend = self._backends[folder.name]
        assert isinstance(backend, Path) == (folder / "local_override.tf").exists()
        return getattr(self, f"_{verb}")(folder.name, self._state(backend), given)

    def _state(self, backend):
        return self._states.setdefault(backend, set())

    def _init(self, folder, given, migrates):
        backend = Path(given["path"]) if "path" in given else given["key"]
        if "key" in given and not self.has_state_storage:
            raise ServiceError("The state's storage does not exist.")
        if migrates:
            self._states[backend] = self._states.pop(self._backends[folder.name])
        self._backends[folder.name] = backend
        return ""

    def _plan(self, stack, state, given):
        adopted = {each.replace("/", ".") for each in json.loads(given.get("adopt", "[]"))}
        known = (state | adopted) & self.existing
        actions = {a: "create" if a not in known else "no-op" for a in self.stacks[stack]}
        actions |= dict.fromkeys(known & self.updated, "update")
        actions |= dict.fromkeys(known & self.forced.keys(), "delete create")
        self._plans[stack] = actions | dict.fromkeys(known - actions.keys(), "delete")
        return ""

    def _show(self, stack, state, given):
        def planned(address, actions):
            kind, name = address.split(".")
            change = {"actions": actions.split(), "before": {}, "after": {"name": name}}
            change |= {"replace_paths": [[self.forced[address]]]} if address in self.forced else {}
            return {"address": address, "mode": "managed", "type": kind, "change": change}

        plan = self._plans[stack]
        has_work = set(plan.values()) != {"no-op"} or state != plan.keys()
        changes = [planned(*each) for each in plan.items()]
        return json.dumps({"applyable": has_work, "resource_changes": changes})

    def _apply(self, stack, state, given):
        for address, action in self._plans.pop(stack).items():
            if action == "create" and address in self.existing:
                raise ServiceError(f"{address} already exists.")
            if action == "create" and address == _WORKSPACE:
                self.workspaces += 1
                self._url = self._on_new_workspace()
            for held in (state, self.existing):
                held.discard(address) if action == "delete" else held.add(address)
        if isinstance(backend := self._backends[stack], Path):
            backend.touch()
        return ""

    def _output(self, stack, state, given):
        outputs = self._outputs(stack) if state else {}
        return json.dumps({name: {"value": value} for name, value in outputs.items()})

    def _outputs(self, stack):
        if stack == "foundation":
            ids = {"guard_client_id": "the-guard", "job_client_id": "the-job"}
            ids["second_line_client_id"] = "the-second-line"
            return {"function_app": "the-app", "lake_url": LAKE_URL} | ids
        if stack == "catalog":
            catalogs = {"catalog": CATALOG, "smoke_catalog": "smoke"}
            return {"warehouse_id": WAREHOUSE, "service_credential": "lake"} | catalogs
        return {
            "workspace_id": arm.WORKSPACE,
            "workspace_number": str(self.workspaces),
            "workspace_url": self._url,
            "managed_resource_group_id": f"{arm.GROUP}-managed-{self.workspaces}",
        }

    def delete_workspace(self):
        self.existing.remove(_WORKSPACE)
