"""The generation record, which identifies an environment's current workspace and its job."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, AwareDatetime, model_validator
from pydantic_core import PydanticCustomError

from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Store
from lakeweir.core.records import Record, read_record

GENERATION = "state/generation.json"

_OF_THE_JOB = ("job_id", "warehouse_id", "catalog", "lake_url")
UNFINISHED = "The workspace has no job yet, as its deployment is unfinished."
TO_FINISH = "`weir deploy` finishes it."
NO_JOB_YET = f"{UNFINISHED} {TO_FINISH}"


def _id_of(kind: str) -> AfterValidator:
    """Return a validator of Azure resource ids, so that no typo has a teardown delete the lake."""
    shape = f"/subscriptions/ID/resourceGroups/NAME{kind and f'/providers/{kind}/NAME'}"

    def check(text: str) -> str:
        if not re.fullmatch(re.sub("ID|NAME", r"[\\w()-][\\w.()-]*", shape), text, re.IGNORECASE):
            raise ValueError(f"expected {shape}")
        return text

    return AfterValidator(check)


class Generation(Record):
    number: int
    """1 for the environment's first workspace, and one more for each rebuild."""
    workspace_id: Annotated[str, _id_of("Microsoft.Databricks/workspaces")]
    workspace_url: str
    job_id: int = 0
    """The Databricks job's id. Until it is published this is 0, and the next three are empty."""
    warehouse_id: str = ""
    catalog: str = ""
    lake_url: str = ""
    """The lake as the warehouse names it: abfss://lake@ACCOUNT.dfs.core.windows.net."""
    managed_resource_group_id: Annotated[str, _id_of("")] | None = None
    nat_gateway_id: Annotated[str, _id_of("Microsoft.Network/natGateways")] | None = None
    public_ip_id: Annotated[str, _id_of("Microsoft.Network/publicIPAddresses")] | None = None
    trial_ends_at: AwareDatetime | None = None
    smoke_catalog: str | None = None
    replaces: str | None = None
    """The path of the last workspace's final totals, which the first load is compared with."""
    guarded_since: AwareDatetime | None = None
    """When the workspace came under guard. From then on, the second line expects a heartbeat."""

    @model_validator(mode="after")
    def _has_all_of_a_job_or_none(self) -> Self:
        """Require all of the job's fields or none, so that a misspelt key is an error."""
        missing = [name for name in _OF_THE_JOB if name not in self.model_fields_set]
        if missing and any(getattr(self, name) for name in _OF_THE_JOB):
            raise PydanticCustomError("missing", "{name}: Field required", {"name": missing[0]})
        return self

    @property
    def has_job(self) -> bool:
        return bool(self.job_id or self.warehouse_id)

    def with_job_of(self, other: "Generation") -> "Generation":
        return self.changed(**other.model_dump(include={*_OF_THE_JOB, "smoke_catalog"}))

    @property
    def deletable(self) -> list[str]:
        """The ids that a teardown deletes, in order: workspace, NAT gateway and public IP."""
        return list(filter(None, (self.workspace_id, self.nat_gateway_id, self.public_ip_id)))

    @property
    def groups(self) -> set[str]:
        ids = filter(None, (*self.deletable, self.managed_resource_group_id))
        return {each.split("/")[4] for each in ids}


def read_generation(lake: Store) -> Generation | None:
    return read_record(lake, GENERATION, Generation)


def require_generation(lake: Store, environment: str) -> Generation:
    if generation := read_generation(lake):
        return generation
    raise UsageError(
        f"{environment} has no workspace: its lake holds no {GENERATION}. Deliveries are still "
        "verified and archived. `weir deploy` makes the first, and `weir rebuild` the next."
    )


def require_job(lake: Store, environment: str) -> Generation:
    if (generation := require_generation(lake, environment)).has_job:
        return generation
    raise UsageError(NO_JOB_YET)
