"""Runs Terraform on a stack under a project's `infra/`, as an operator would."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lakeweir.cloud.deploy.programs import run_program
from lakeweir.cloud.deploy.terraform.plan import Plan
from lakeweir.cloud.deploy.terraform.remedies import remedies_for
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.project.layout import Layout
from lakeweir.project.settings.environments import Environment


@dataclass(frozen=True)
class Stack:
    name: str
    layout: Layout
    environment: str
    settings: Environment
    defaults: Mapping[str, object] = field(default_factory=dict)
    """Default values for Terraform variables. The stack need not declare them, and tfvars win."""

    @property
    def has_local_state(self) -> bool:
        """Whether a first deployment stopped before it had moved the state to Azure."""
        return self._local_state.exists()

    @property
    def by_hand(self) -> str:
        """The `terraform` command prefix with which a person can work on this stack's state."""
        data, folder = shlex.quote(str(self._work / "data")), shlex.quote(str(self._folder))
        return f"TF_DATA_DIR={data} terraform -chdir={folder}"

    def connect(self, key: str | None = None) -> None:
        """Run `terraform init` on the state in Azure. `key` picks one of several states."""
        self._init("-reconfigure", *self._backend(key))

    @contextmanager
    def locally(self) -> Iterator[None]:
        """Use a local Terraform state within the block, while Azure has no storage for it yet."""
        self._override.write_text('terraform {\n  backend "local" {}\n}\n')
        try:
            self._terraform("init", "-reconfigure", f"-backend-config=path={self._local_state}")
            yield
        finally:
            if not self.has_local_state:  # Without it, no command by hand would reach that state.
                self._override.unlink()

    def move_state(self) -> None:
        self._init("-migrate-state", "-force-copy", *self._backend())
        self._local_state.unlink(missing_ok=True)

    def plan(self, **variables: object) -> Plan:
        choices = self.layout.infra / "envs" / self.environment / f"{self.name}.tfvars"
        if not choices.is_file():  # The defaults would take away whatever had been chosen.
            raise UsageError(
                f"There is no {choices.relative_to(self.layout.root)}. For a new environment, copy "
                "another one's folder, and change `environment` and the choices in each file."
            )
        given = {"environment": self.environment} | variables
        options = [f"-var-file={choices}"]
        options += (
            f"-var={k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in given.items()
        )
        file, text = self._work / "plan", self._plan_text
        self._terraform("plan", f"-out={file}", *options, log=text)
        return Plan.of(self.name, json.loads(self._terraform("show", "-json", str(file))), text)

    @contextmanager
    def importing(self, address: str, id_: str, *stale: str) -> Iterator[None]:
        """Make plans in the block import `id_` at `address`. That and `stale` leave the state."""
        held = self._terraform("state list").splitlines()
        if forgotten := [each for each in (*stale, address) if each in held]:
            self._terraform("state rm", *forgotten)
        self._import.write_text(f"import {{\n  to = {address}\n  id = {json.dumps(id_)}\n}}\n")
        try:
            yield
        finally:
            self._import.unlink()

    def apply(self) -> None:
        self._terraform("apply", str(self._work / "plan"), log=self._work / "apply.txt")

    def outputs(self) -> dict[str, Any]:
        listed = json.loads(self._terraform("output", "-json"))
        return {name: output["value"] for name, output in listed.items()}

    def _init(self, *options: str) -> None:
        self._override.unlink(missing_ok=True)
        self._import.unlink(missing_ok=True)
        self._terraform("init", *options)

    def _backend(self, key: str | None = None) -> list[str]:
        settings = {
            "storage_account_name": self.settings.names.state_account,
            "key": f"{key or self.name}.tfstate",
        }
        return [f"-backend-config={name}={value}" for name, value in settings.items()]

    def _terraform(self, verb: str, *arguments: str, log: Path | None = None) -> str:
        plugins = self.layout.terraform_work / "plugins"
        for folder in (self._work, plugins):
            folder.mkdir(parents=True, exist_ok=True)
        environment = {
            "TF_DATA_DIR": str(self._work / "data"),
            "TF_PLUGIN_CACHE_DIR": str(plugins),
            "TF_IN_AUTOMATION": "1",
            "TF_INPUT": "0",
        }
        if verb == "plan":
            environment |= {f"TF_VAR_{name}": str(value) for name, value in self.defaults.items()}
        try:
            command = ["terraform", *verb.split(), "-no-color", *arguments]
            return run_program(command, self._folder, environment, log)
        except ServiceError as error:
            remedies = remedies_for(
                error,
                terraform=self.by_hand,
                environment=self.environment,
                stack=self.name,
                lake=self.settings.names.storage,
                plan=self._plan_text,
            )
            raise ServiceError(f"In the stack {self.name}, {error}{remedies}") from error

    @property
    def _folder(self) -> Path:
        return self.layout.infra / "stacks" / self.name

    @property
    def _override(self) -> Path:
        return self._folder / "local_override.tf"

    @property
    def _import(self) -> Path:
        return self._folder / "pending_import.tf"

    @property
    def _work(self) -> Path:
        return self.layout.terraform_work / "envs" / self.environment / self.name

    @property
    def _plan_text(self) -> Path:
        return self._work / "plan.txt"

    @property
    def _local_state(self) -> Path:
        settings = self.settings
        return self._work / f"{settings.subscription}-{settings.names.state_account}.tfstate"
