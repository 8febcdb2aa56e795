"""The guard's interfaces to Azure and Databricks. Every call may raise `ServiceError`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal, Protocol

from lakeweir.core.errors import ServiceError


class Meter(StrEnum):
    """A category of cost, which groups Azure's billing meters as finely as can be estimated."""

    SQL = "sql"
    JOBS = "jobs"
    CLUSTERS = "clusters"
    INTERACTIVE = "interactive"
    """Serverless notebooks and apps, which the bill does not tell apart."""
    SERVING = "serving"
    """Model serving and vector search."""
    DATABASE = "database"
    MACHINES = "machines"
    NAT = "nat"
    OTHER = "other"


Days = dict[date, dict[Meter, Decimal]]
"""Cost by UTC day and meter."""


@dataclass(frozen=True)
class Charges:
    currency: str
    days: Days


class ThrottledError(ServiceError):
    def __init__(self, message: str, wait: timedelta) -> None:
        super().__init__(message)
        self.wait = wait


class NoChargesError(ServiceError):
    """Azure answered the cost query with no rows."""


class CostFeed(Protocol):
    def charges(self, groups: Collection[str], first: date, last: date) -> Charges:
        """Return what these resource groups were billed. An empty answer raises: it is not zero."""


class PriceList(Protocol):
    def prices(self, region: str, currency: str) -> dict[str, Decimal]:
        """Return the prices that are listed for the region, by their keys in `budget.rates`."""

    def per_dollar(self, currency: str) -> Decimal:
        """Return how many units of the currency Azure bills for one US dollar."""


class Kind(StrEnum):
    """The kinds of compute, in the order they are stopped: a job before the runs it starts."""

    JOB = "job"
    RUN = "run"
    PIPELINE = "pipeline"
    APP = "app"
    WAREHOUSE = "warehouse"
    CLUSTER = "cluster"
    POOL = "pool"
    DATABASE = "database"
    """A Lakebase instance, or a compute endpoint of a Lakebase project."""
    SERVING = "serving endpoint"
    VECTOR_SEARCH = "vector search endpoint"
    ACCESS = "access"
    """A user's or group's right to start serverless notebooks, which a kill takes away."""
    CATALOG = "catalog"
    """A Unity Catalog catalog, whose predictive optimization uses compute that no API lists."""
    NOTEBOOK = "notebook"
    """A serverless notebook. No API lists or stops it, so it is known only by its queries."""


ENDPOINTS = (Kind.SERVING, Kind.VECTOR_SEARCH)
"""Endpoint kinds. Most cannot be stopped, only deleted; those serving custom models can."""


State = Literal["running", "stopping", "stopped"]
Controls = dict[str, Any]
"""The settings that let compute start, by name, as JSON. Each kind has its own:

job                  max_concurrent_runs: int; queue: bool; and whether each of schedule,
                     trigger, continuous and triggers.N is unpaused: bool
warehouse            permissions; size: str; min_clusters, max_clusters: int
cluster              permissions
pool                 min_idle: int
app                  started: bool; permissions
database             started: bool
serving endpoint     started: bool, if it has a stop
access               permissions, or each entitlement that is held: bool
catalog              predictive_optimization: ENABLE, INHERIT or DISABLE

`permissions` lists the grants that can be taken away, each as [kind of principal, name, level].
"""

Definition = dict[str, Any]
"""The settings and grants needed to recreate a deleted warehouse or endpoint, as JSON."""


@dataclass(frozen=True, slots=True)
class Compute:
    kind: Kind
    id: str
    name: str
    state: State = "stopped"
    """"running" includes starting, queued, and a pool with idle machines. A job never runs."""
    since: datetime | None = None
    size: str = ""
    """A warehouse's size: 2X-Small, X-Small, and so on."""
    units: int = 1
    """How many clusters a warehouse has, or four-core machines a cluster has or a pool idles."""
    idle_minutes: int = 0
    """How long a warehouse idles before it stops itself. 0 is for ever."""
    dbus: Decimal = Decimal(0)
    """The DBUs an hour of an app, endpoint or database. If it scales, its minimum."""
    machines: int = 0
    """How many virtual machines a classic warehouse or pipeline is billed for, beside its DBUs."""
    key: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", f"{self.kind}/{self.id}")

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


@dataclass(frozen=True, slots=True)
class Activity:
    """A job's run, or a query."""

    owner: str
    """The job's or the run's name. For a query, the `key` of its warehouse or notebook."""
    start: datetime
    end: datetime | None
    job_id: int | None = None
    machines: int = 0
    """How many virtual machines a run's own classic clusters have."""


class ComputeApi(Protocol):
    """Lists, stops and restores all the compute of a workspace. No call wakes any."""

    def require_full_view(self) -> None:
        """Raise unless this login is a workspace admin, since others see only some compute."""

    def survey(self, kind: Kind) -> list[Compute]:
        """List the compute of one kind, except ended runs and the clusters that runs own.

        Of endpoints, only those that can bill by the hour. A feature that is off has none.
        """

    def runs(self, since: datetime) -> list[Activity]:
        """List at least every run that is going, or that started or ended since then."""

    def queries(self, since: datetime) -> list[Activity]:
        """List at least every query that started since then."""

    def controls(self, compute: Compute) -> Controls:
        """Return the settings that let this compute start, or {} if it no longer exists."""

    def change(self, compute: Compute, controls: Mapping[str, Any]) -> None:
        """Set these controls, and leave all else as it is. What was stopped stays stopped."""

    def stop(self, compute: Compute) -> None:
        """Ask the compute to stop, without waiting."""

    def definition(self, compute: Compute) -> Definition | None:
        """Return what `create` needs to recreate it. None if data or a secret would be lost."""

    def delete(self, compute: Compute) -> None:
        """Start deleting the compute, without waiting. It is no error if it is already gone."""

    def create(self, compute: Compute, definition: Definition) -> str:
        """Recreate compute unless its name exists, and return its id. A warehouse stays off."""


Presence = Literal["present", "deleting", "gone"]


@dataclass(frozen=True)
class Workspace:
    """A Databricks workspace, as Azure lists it."""

    id: str
    host: str
    """Its host name, empty while it is being created. A rebuild keeps the id, but not this."""
    is_deleting: bool

    @property
    def name(self) -> str:
        return self.id.rpartition("/")[2]


class Resources(Protocol):
    """Reads and deletes Azure resources by id, for the guard and the teardown."""

    def is_trial(self, workspace_id: str) -> bool: ...

    def presence(self, resource_id: str) -> Presence:
        """Return whether a resource exists. Only a 404 for it or its group counts as gone."""

    def detach(self, nat_gateway_id: str) -> bool:
        """Detach the NAT gateway from one more subnet. Return True once it has none left."""

    def delete(self, resource_id: str) -> None:
        """Start deleting the resource, without force and without waiting."""
