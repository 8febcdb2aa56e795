"""A simulated workspace and its Azure resources, which are charged for as they run."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from lakeweir.core.errors import ServiceError
from lakeweir.guard.generation import Generation
from lakeweir.guard.ports import Activity, Compute, Controls, Definition, Kind, Meter, Presence
from lakeweir.guard.simulation.books import Books
from lakeweir.guard.simulation.price_list import list_prices
from lakeweir.guard.simulation.scenario import Workload
from lakeweir.guard.simulation.timeline import DAY, HOUR, MINUTE, NEVER, Timeline, moment
from lakeweir.guard.simulation.workloads import KINDS, App, Job, Notebook, Warehouse, listed
from lakeweir.project.settings.budget import Budget

_GROUP = "/subscriptions/simulated/resourceGroups/simulated/providers"
_WORKSPACE = f"{_GROUP}/Microsoft.Databricks/workspaces/simulated"
_GATEWAY = f"{_GROUP}/Microsoft.Network/natGateways/simulated"
_DELETING_TAKES = 8 * MINUTE


class Cloud:
    """A simulated Databricks workspace, which implements `ComputeApi`."""

    def __init__(self, timeline: Timeline, budget: Budget) -> None:
        self._timeline, scenario = timeline, timeline.scenario
        self.books, self.resources = Books(timeline, budget.currency), Resources(timeline)
        declared = budget.rates.model_dump(exclude_unset=True)
        markup = 100 / (100 - scenario.rates_low_percent)
        prices = list_prices(scenario.region, budget.currency) | declared
        self._prices = {name: float(price) * markup for name, price in prices.items()}
        workloads = list(scenario.workloads)
        if deliveries := scenario.deliveries:
            idle: dict[str, Any] = {"name": "pipeline", "hours_per_day": 1, "from_day": 1000}
            warehouse = Workload(kind="warehouse", size=deliveries.size, **idle)
            workloads += [Workload(kind="job", **idle), warehouse]
        self.all = {str(n): KINDS[w.kind](str(n), w, timeline) for n, w in enumerate(workloads, 1)}
        self.pipeline = list(self.all.values())[-2:] if deliveries else []
        """The launcher's job and its warehouse."""
        self._of_kind = {k: [each for each in self.all.values() if each.kind == k] for k in Kind}
        self._jobs = [each for each in self.all.values() if isinstance(each, Job)]
        self._queried = [w for w in self.all.values() if isinstance(w, Warehouse | Notebook)]
        for job in self._jobs:
            job.dbus = job.workload.dbus_per_hour or float(budget.rates.job_dbus_per_hour)
        self._gone_at = self.resources.gone_at
        self._fixed, self._nat = float(scenario.fixed_per_day), float(scenario.nat_per_day)
        trial_end = scenario.trial_days and timeline.on_day(1 + scenario.trial_days)
        self._free_until = min(self.resources.paid_from, trial_end or 0)
        job_id, warehouse_id = [each.id for each in self.pipeline] or ("0", "simulated")
        self.generation = Generation(
            **dict.fromkeys(("workspace_url", "catalog", "lake_url"), "simulated"),
            number=1,
            job_id=int(job_id),
            warehouse_id=warehouse_id,
            workspace_id=_WORKSPACE,
            nat_gateway_id=_GATEWAY if scenario.nat_per_day else None,
            trial_ends_at=moment(trial_end) if trial_end else None,
        )

    def run_until(self, end: int) -> None:
        start = self._timeline.seconds
        # In pieces that lie within one hour, and on one side of the trial's end.
        while start < end:
            stop = min(end, (start // HOUR + 1) * HOUR)
            stop = min(stop, self._free_until) if start < self._free_until else stop
            self._run(start, stop)
            start = stop
        self._timeline.move_to(end)

    def _run(self, start: int, end: int) -> None:
        charge = self.books.charge
        charge(Meter.OTHER, self._fixed * (end - start) / DAY, start)
        if self._nat and start < self._gone_at[_GATEWAY]:
            charge(Meter.NAT, self._nat * (min(end, self._gone_at[_GATEWAY]) - start) / DAY, start)
        if start < self._gone_at[_WORKSPACE]:
            for each in self.all.values():
                if (seconds := each.run(start, end)) and start >= self._free_until:
                    charge(each.meter, each.dbus * self._prices[each.price] * seconds / HOUR, start)

    def next_change(self) -> int:
        now = self._timeline.seconds
        if now >= self._gone_at[_WORKSPACE]:
            return NEVER
        return min([each.next_change(now) for each in self.all.values()], default=NEVER)

    def require_full_view(self) -> None:
        self._timeline.require("workspace_api")
        if self._timeline.seconds >= self._gone_at[_WORKSPACE]:
            raise ServiceError("The workspace does not exist.")

    def survey(self, kind: Kind) -> list[Compute]:
        if not (found := self._of_kind[Kind.JOB if kind is Kind.RUN else kind]):
            return []
        self.require_full_view()
        if kind is Kind.RUN:
            return [listed(kind, job.id, job.name, "running") for job in found if job.is_on]
        if kind is Kind.JOB:
            return [listed(kind, job.id, job.name) for job in found]
        if kind is Kind.SERVING:
            return [each.as_compute() for each in found if each.is_on]
        return [each.as_compute() for each in found if not each.is_deleted]

    def runs(self, since: datetime) -> list[Activity]:
        return [run for job in self._jobs for run in job.runs(since.timestamp())]

    def queries(self, since: datetime) -> list[Activity]:
        return [query for each in self._queried for query in each.queries(since.timestamp())]

    def controls(self, compute: Compute) -> Controls:
        self.require_full_view()
        each = self.all[compute.id]
        if each.is_deleted:
            return {}
        return each.controls | ({"started": each.is_on} if isinstance(each, App) else {})

    def change(self, compute: Compute, controls: Mapping[str, Any]) -> None:
        settings = self.all[compute.id].controls
        settings.update({name: value for name, value in controls.items() if name in settings})
        if controls.get("started") is False:
            self.stop(compute)

    def stop(self, compute: Compute) -> None:
        self.all[compute.id].stop(self._timeline.seconds)

    def definition(self, compute: Compute) -> Definition:
        return dict(self.all[compute.id].controls)

    def delete(self, compute: Compute) -> None:
        self.stop(compute)
        self.all[compute.id].is_deleted = True

    def create(self, compute: Compute, definition: Definition) -> str:
        """Recreate compute under its old id, so that its simulated user finds it again."""
        self.all[compute.id].controls, self.all[compute.id].is_deleted = dict(definition), False
        return compute.id


class Resources:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, scenario = timeline, timeline.scenario
        self.gone_at = dict.fromkeys((_WORKSPACE, _GATEWAY), NEVER)
        upgraded = timeline.on_day(day) if (day := scenario.upgraded_on_day) else NEVER
        self.paid_from = upgraded if scenario.trial_days else 0

    def is_trial(self, workspace_id: str) -> bool:
        return self._timeline.seconds < self.paid_from

    def presence(self, resource_id: str) -> Presence:
        if (gone_at := self.gone_at[resource_id]) == NEVER:
            return "present"
        return "deleting" if self._timeline.seconds < gone_at else "gone"

    def detach(self, nat_gateway_id: str) -> bool:
        return True

    def delete(self, resource_id: str) -> None:
        self.gone_at[resource_id] = self._timeline.seconds + _DELETING_TAKES
