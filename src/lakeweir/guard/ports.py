"""The guard's interfaces to Azure and Databricks. Every call may raise `ServiceError`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal, Protocol

from lakeweir.core.errors import ServiceError


class Meter(StrEnum):
    """The bill's many meters, grouped as finely as usage can be estimated."""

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
"""Cost by UTC day."""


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
        """Return the exchange rate at which Azure bills."""


class Kind(StrEnum):
    """The kinds of compute, in the order of stopping: what can start another goes before it."""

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
    """A right to start serverless notebooks. Like a job, it has controls and never runs."""
    CATALOG = "catalog"
    """Its predictive optimization runs unseen."""
    NOTEBOOK = "notebook"
    """A serverless one. No API lists or stops it, so it is known only by its queries."""


ENDPOINTS = (Kind.SERVING, Kind.VECTOR_SEARCH)
"""These can only be deleted, except a serving endpoint of custom models, which has a stop."""


State = Literal["running", "stopping", "stopped"]
Controls = dict[str, Any]
"""Settings that let compute start, by name, as JSON. Only those that the thing has are given.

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
"""All that it takes to create a deleted thing again, with its grants, as JSON."""


@dataclass(frozen=True, slots=True)
class Compute:
    kind: Kind
    id: str
    name: str
    state: State = "stopped"
    """Starting and queued are running. So is a pool with idle machines. A job never is."""
    since: datetime | None = None
    """When it last started, where the API says."""
    size: str = ""
    """A warehouse's size: 2X-Small, X-Small, and so on."""
    units: int = 1
    """A warehouse's clusters, or the four-core machines in a cluster or idle in a pool."""
    idle_minutes: int = 0
    """How long a warehouse idles before it stops itself. 0 is for ever."""
    dbus: Decimal = Decimal(0)
    """DBUs an hour of an app, an endpoint or a database. Where they vary, the least."""
    machines: int = 0
    """The machines that Azure bills beside the DBUs of a classic warehouse or pipeline."""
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
    """The machines of a run's own classic clusters."""


class ComputeApi(Protocol):
    """Lists, stops and restores all the compute of a workspace. No call wakes any."""

    def require_full_view(self) -> None:
        """Check that this login is an admin. Any other is silently shown only a part."""

    def survey(self, kind: Kind) -> list[Compute]:
        """List one kind. Runs that have ended, and clusters that a run owns, are left out.

        Of endpoints, only those that can bill by the hour. A feature that is off has none.
        """

    def runs(self, since: datetime) -> list[Activity]:
        """List at least every run that is going, or that started or ended since then."""

    def queries(self, since: datetime) -> list[Activity]:
        """List at least every query that started since then."""

    def controls(self, compute: Compute) -> Controls:
        """Return its controls, or none if it no longer exists."""

    def change(self, compute: Compute, controls: Mapping[str, Any]) -> None:
        """Set these controls, and leave all else as it is. What was stopped stays stopped."""

    def stop(self, compute: Compute) -> None:
        """Ask it to stop, without waiting."""

    def definition(self, compute: Compute) -> Definition | None:
        """Describe a warehouse or an endpoint. None if deleting it would lose data or a secret."""

    def delete(self, compute: Compute) -> None:
        """Ask for its deletion, without waiting. It is no failure if it is gone already."""

    def create(self, compute: Compute, definition: Definition) -> str:
        """Create it unless one has its name, and return the id. A warehouse is left stopped."""


Presence = Literal["present", "deleting", "gone"]


@dataclass(frozen=True)
class Workspace:
    """A Databricks workspace, as Azure lists it."""

    id: str
    host: str
    """Empty while it is being made. One that is rebuilt has the same id and another host."""
    is_deleting: bool

    @property
    def name(self) -> str:
        return self.id.rpartition("/")[2]


class Resources(Protocol):
    """Azure resources, by id."""

    def is_trial(self, workspace_id: str) -> bool: ...

    def presence(self, resource_id: str) -> Presence:
        """Return whether it exists. It is gone only on a 404 for this resource or its group."""

    def detach(self, nat_gateway_id: str) -> bool:
        """Take the gateway off one more subnet, changing nothing else. True once none is left."""

    def delete(self, resource_id: str) -> None:
        """Ask for its deletion, without force and without waiting."""
