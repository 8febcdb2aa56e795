"""Taking an entity out of the rules, or renaming it, must not make its rows vanish."""

from collections.abc import Iterator

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.carry_over import clashing_ids
from lakeweir.project.load import Project
from lakeweir.reconcile.results import Result, Rung


def undeclared(project: Project, batch: Batch) -> list[str]:
    """The entities that have deliveries which count, and no rules."""
    live = {a.entity for a in batch.deliveries if not batch.retirement(a)}
    return sorted(live - project.entities.keys())


def check_undeclared(project: Project, lake: Store, batch: Batch) -> Iterator[Result]:
    for name in undeclared(project, batch):
        if successor := project.renames.get(name):
            why = (
                f"{name} is not carried over to {successor}, since both have other files under "
                f"the id {', '.join(clashing_ids(project, lake, successor)[:5])}. Retire one of "
                f"the two with `weir delivery retire {name} ID`, and send it under a new id."
            )
        else:
            why = (
                f"{name} has accepted deliveries and no rules, so its tables are left as they "
                f"were. If it was renamed, give the new entity `renamed_from: {name}`."
            )
        yield Result(rung=Rung.BRONZE_TO_SILVER, check_name=f"{name}.rows").failing(
            Cause.NO_RULES, [why]
        )
