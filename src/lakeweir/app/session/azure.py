"""The same session on a lake in Azure, signed in as the user."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from lakeweir.app.session.failures import AZURE_MODULES, NEEDS_EXTRA
from lakeweir.app.session.local import LocalSession
from lakeweir.core.errors import NothingBuiltError, ServiceError, UsageError

if TYPE_CHECKING:
    from azure.core.credentials import TokenCredential

    from lakeweir.adapters.databricks.warehouse.tables import DatabricksWarehouse
    from lakeweir.cloud.environment import CloudEnvironment
    from lakeweir.cloud.runs.launches import Order, Receipt
    from lakeweir.core.ports import Leases, Store
    from lakeweir.ingest.pull.puller import Puller
    from lakeweir.pipeline.export_files import Exported
    from lakeweir.pipeline.health import Health
    from lakeweir.pipeline.outcome import Outcome
    from lakeweir.pipeline.state.confirmations import Confirmation
    from lakeweir.pipeline.state.ledger_index import LedgerIndex
    from lakeweir.transform.catalog.state import Applied

_LONGEST_PAUSE = 15


@dataclass
class AzureSession(LocalSession):
    owns_logging: ClassVar[bool] = False

    @cached_property
    def landing(self) -> Store:
        return self.environment.landing

    @cached_property
    def lake(self) -> Store:
        return self.environment.lake

    @property
    def leases(self) -> Leases:
        return self.environment.leases

    @property
    def lake_place(self) -> str:
        return f"{self.environment.settings.storage}/lake"

    def health(self) -> Health:
        from lakeweir.cloud.monitoring.health import read_environment_health

        return read_environment_health(self.environment)

    def reader(self) -> DatabricksWarehouse:
        from lakeweir.guard.generation import require_generation

        generation = require_generation(self.lake, self.env)
        self.require_unguarded()
        self._require_built()
        from lakeweir.adapters.databricks.sign_in import workspace_client
        from lakeweir.adapters.databricks.warehouse.tables import DatabricksWarehouse

        self.note(
            f"This wakes the SQL warehouse of {self.env}, which is billed until it stops itself."
        )
        client = workspace_client(generation.workspace_url, self.credential)
        place = generation.warehouse_id, generation.catalog, generation.lake_url
        return DatabricksWarehouse(client, *place, self.lake)

    def idle(self) -> tuple[Outcome, Health] | None:
        return None

    def warehouse_index(self) -> LedgerIndex | None:
        return None

    def run(
        self,
        *,
        full_refresh: bool,
        as_of: datetime | None,
        yes: bool,
        confirmation: Confirmation | None = None,
    ) -> Outcome:
        from lakeweir.cloud.runs.backlog import Backlog
        from lakeweir.cloud.runs.launches import Order
        from lakeweir.ingest.manifest import unnamed_files
        from lakeweir.ingest.sweep_result import Swept
        from lakeweir.pipeline.outcome import Outcome

        if not (full_refresh or as_of or confirmation) and self._is_up_to_date():
            return Outcome(None, Swept((), tuple(e.path for e in unnamed_files(self.landing))))
        self._ask_to_spend(yes=yes)
        waiting = len(Backlog.read(self.lake).deliveries)
        order = Order(full_refresh=full_refresh, as_of=as_of, confirmation=confirmation)
        receipts = [self.carry_out(order)]
        while receipts[-1].is_capped and all(s.status != "error" for s in receipts[-1].built):
            receipts.append(self.carry_out(Order(as_of=as_of)))
        if not self._is_deployed():
            self.note(
                f"The job of {self.env} ran the project as deployed, which differs from this one."
            )
        attempts = tuple(attempt for receipt in receipts for attempt in receipt.attempts)
        built = {step.step: step for receipt in receipts for step in receipt.built}
        last = receipts[-1]
        return Outcome(last.run_id, Swept(attempts, last.strays), tuple(built.values()), waiting)

    def reconcile(self, *, yes: bool) -> None:
        self._order_of_built("reconcile", yes=yes)

    def export(self, folder: Path, *, silver: bool, yes: bool) -> Exported:
        from lakeweir.cloud.runs import exports

        if silver:
            raise UsageError(
                f"The export of {self.env} is shared with its readers, so --silver cannot add to "
                "it. `weir sql --csv` gives you a Silver table."
            )
        if self.health().current_state.shortfall or not exports.is_current(self.environment):
            self._order_of_built("export", yes=yes)
        if self.health().is_behind:
            waiting = "Deliveries or decisions wait, and are not in it. See `weir run`."
            self.note(self.advice(waiting))
        return exports.fetch(self.environment.export, folder)

    def apply_catalog(self, *, yes: bool, dry_run: bool) -> Applied:
        """The job does it, since only their owner may comment on its tables and tag them."""
        from lakeweir.transform.catalog.state import read_state

        applied = self._order_of_built("catalog", yes=yes).applied
        if not self._is_deployed():
            self.note(
                f"The job of {self.env} has the project as deployed, which may differ from this."
            )
        if applied is None:
            raise ServiceError(f"The catalog was not applied: {read_state(self.lake).apply_error}")
        return applied

    def require_consent(self, what_it_does: str, *, yes: bool) -> None:
        if not yes:
            raise UsageError(f"{what_it_does} Pass allow_spend=True to go ahead.")

    def puller(self) -> Puller:
        environment = self.environment
        if not environment.settings.real_data:
            raise UsageError(
                f"{environment.name} has `real_data: false`, and what is pulled is real."
            )
        from lakeweir.app.bootstrap.puller import open_puller

        return open_puller(self.loaded, environment, self.credential)

    def pauses(self) -> Callable[[], None]:
        """Each a little longer than the last."""
        started = time.monotonic()
        return lambda: time.sleep(min(_LONGEST_PAUSE, 0.2 + (time.monotonic() - started) / 20))

    def _order_of_built(
        self, task: Literal["reconcile", "export", "catalog"], *, yes: bool
    ) -> Receipt:
        from lakeweir.cloud.runs.launches import Order

        self._require_built()
        self._ask_to_spend(yes=yes)
        return self.carry_out(Order(task=task))

    def _require_built(self) -> None:
        from lakeweir.cloud.runs.backlog import read_loaded

        if read_loaded(self.lake).generation is None:
            raise NothingBuiltError

    def _is_up_to_date(self) -> bool:
        """Only if a run could change nothing, since finding that out costs a job's start."""
        from lakeweir.cloud.runs.launches import read_launches

        health, launches = self.health(), read_launches(self.lake)
        current_state, next_due = health.current_state, health.current_state.next_due
        return self._is_deployed() and not (
            health.is_behind
            or launches.current
            or launches.failures
            or (next_due and next_due <= self.environment.clock())
            or any(problem.kind in ("run", "model") for problem in health.problems)
            or current_state.is_in_doubt
        )

    def _is_deployed(self) -> bool:
        from lakeweir.cloud.runs.backlog import read_loaded
        from lakeweir.cloud.shipped import project_version

        return read_loaded(self.lake).project == project_version(self.loaded)

    def _ask_to_spend(self, *, yes: bool) -> None:
        self.require_unguarded()
        spends = f"This starts the job of {self.env} and its SQL warehouse, which are billed."
        self.require_consent(spends, yes=yes)

    def require_unguarded(self) -> None:
        from lakeweir.guard.generation import require_generation

        if why := self.environment.why_nothing_may_start(require_generation(self.lake, self.env)):
            raise UsageError(why)

    def carry_out(self, order: Order) -> Receipt:
        from lakeweir.app.bootstrap.launcher import open_launcher
        from lakeweir.guard.generation import require_generation
        from lakeweir.pipeline.state.ledger_index import LakeBehindError

        generation, pause = require_generation(self.lake, self.env), self.pauses()
        with self.progress() as report:
            report(f"Running in {self.env}; Ctrl-C leaves it running", 0, 0)
            receipt = open_launcher(self.environment, generation, self.credential).carry_out(
                order, pause
            )
        if receipt.shortfall:
            raise LakeBehindError(receipt.shortfall)
        return receipt

    @cached_property
    def credential(self) -> TokenCredential:
        if not all(map(find_spec, AZURE_MODULES)):
            raise UsageError(NEEDS_EXTRA)
        from lakeweir.adapters.azure.login import AzureLogin

        return AzureLogin()

    @cached_property
    def environment(self) -> CloudEnvironment:
        settings, credential = self.settings, self.credential
        from lakeweir.app.bootstrap.azure import open_environment

        if self.owns_logging:
            # What the launcher logs for the Function app, a command says in its own words.
            logging.getLogger("lakeweir").addHandler(logging.NullHandler())
        return open_environment(settings, self.env, credential, owns_logging=self.owns_logging)
