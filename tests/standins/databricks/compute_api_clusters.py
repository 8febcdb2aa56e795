"""The things that a stand-in workspace holds. Their `settings` are as the API words them."""

from dataclasses import dataclass, field
from datetime import datetime

from tests.standins.databricks import jobs

_OFF = ("STOPPED", "STOPPING", "TERMINATED", "TERMINATING", "DELETED", "DELETING")


def milliseconds(time):
    return int(time.timestamp() * 1000) if time else 0


@dataclass
class Job:
    id: int
    settings: dict

    def as_json(self):
        return {"job_id": self.id, "settings": self.settings}


@dataclass(kw_only=True)
class Run(jobs.Run):
    name: str
    job_id: int | None
    started: datetime
    ended: datetime | None = None
    clock: object = field(repr=False)
    tasks: dict = field(default_factory=dict)
    """Its `tasks` and `job_clusters`, which are listed only when they are asked for."""

    def end(self, code="SUCCESS", message="", *, at=None):
        super().end(code, message)
        self.ended = at or self.clock()

    def as_json(self):
        return {
            "run_id": self.id,
            "job_id": self.job_id,
            "run_name": self.name,
            "start_time": milliseconds(self.started),
            "end_time": milliseconds(self.ended),
            "status": {"state": self.state, "termination_details": self.ending},
        }


@dataclass
class Query:
    id: str
    warehouse_id: str | None
    started: datetime
    ended: datetime | None
    source: dict

    def as_json(self):
        return {
            "query_id": self.id,
            "warehouse_id": self.warehouse_id,
            "query_source": self.source,
            "status": "FINISHED" if self.ended else "RUNNING",
            "query_start_time_ms": milliseconds(self.started),
            "query_end_time_ms": milliseconds(self.ended) or None,
        }


@dataclass
class _Guarded:
    id: str
    settings: dict
    state: str
    grants: set
    """The direct ones, as (kind of principal, name, level). Admins inherit theirs."""
    members: dict = field(repr=False)
    """The workspace's, by group."""

    @property
    def is_running(self):
        return self.state not in _OFF

    def connect(self, user):
        """Starts it, if this user may. Everybody is in the group `users`."""
        names = {user, "users", *(group for group, users in self.members.items() if user in users)}
        levels = {level for _, name, level in self.grants if name in names}
        may_start = "admins" in names or bool(levels - {"CAN_VIEW", "CAN_ATTACH_TO"})
        if may_start:
            self.state = "RUNNING"
        return may_start


class Warehouse(_Guarded):
    def as_json(self):
        clusters = self.settings["min_num_clusters"] if self.is_running else 0
        readings = {"id": self.id, "state": self.state, "num_clusters": clusters}
        return readings | {"creator_name": "owner@example.com", "jdbc_url": "jdbc:"} | self.settings


class Cluster(_Guarded):
    def as_json(self):
        return {"cluster_id": self.id, "state": self.state} | self.settings


@dataclass
class Pool:
    id: str
    settings: dict
    idle: int

    def as_json(self):
        readings = {"state": "ACTIVE", "stats": {"idle_count": self.idle}, "default_tags": {}}
        return {"instance_pool_id": self.id} | readings | self.settings


@dataclass
class Pipeline:
    id: str
    settings: dict
    state: str

    def as_json(self):
        return {"pipeline_id": self.id, "state": self.state} | self.settings
