"""Can the figures be trusted, and if not, where to look first. Reads control records only."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lakeweir.catalog.state import read_state
from lakeweir.errors import in_environment, remedy_for
from lakeweir.intake.causes import Status
from lakeweir.intake.ledger import Attempt, Ledger, OpenDelivery
from lakeweir.intake.manifest import is_manifest
from lakeweir.pipeline.history import Standing, read_standing
from lakeweir.pipeline.roll import RECORD_LOST
from lakeweir.ports import Entry, Store
from lakeweir.project.layout import LOCAL
from lakeweir.reconcile.landing import check_open_deliveries, is_about_open_delivery
from lakeweir.reconcile.results import (
    BALANCE_BREAK,
    DELIVERY_MISSING,
    NO_RULES,
    QUERY_FAILED,
    Result,
    Rung,
    Verdict,
    worst,
)
from lakeweir.records import Value

_NEXT_FOR_DELIVERY = {
    Status.WAITING: "It loads once its files are there; `weir delivery retire` sets it aside.",
    Status.REJECTED: "Have it sent again, or set it aside with `weir delivery retire`.",
    Status.HELD: "Edit the rules to release it, or set it aside with `weir delivery retire`.",
}
_REBUILD = "`weir run` catches up; if it is still off, `weir run --full-refresh` rebuilds."
_NEXT_FOR_RUNG = {
    Rung.SOURCE_TO_FILE: "Restore the archive from a backup, or undo the change to the rules.",
    Rung.FILE_TO_BRONZE: _REBUILD,
    Rung.BRONZE_TO_SILVER: _REBUILD,
    Rung.SILVER_TO_GOLD: "Check the model against its `meta`; `weir run --full-refresh` rebuilds.",
    Rung.GOLD_TO_REPORT: "Mend the summary or its `meta`, or write the export again.",
    Rung.BUSINESS: "`weir explain CHECK` shows why; `weir break` records what you decide.",
}
HELD_BACK = "It clears once the model builds."
_NEXT_FOR_GAP = (
    "Deliver a statement that covers the gap; `weir explain CHECK` lists each. "
    "If no line is missing, look for one that two files word differently; "
    "then check the sign of balance.amount, and balance.per and order_by."
)
_NEXT_FOR_CAUSE = {
    DELIVERY_MISSING: "Ask the sender. For a day with nothing to send, deliver only a header.",
    "LEFT_TO_JOB": "A run starts for it within minutes.",
    NO_RULES: "Name it under `renamed_from:`, declare it again, or retire its deliveries.",
    QUERY_FAILED: "`weir run` tries it again. If it still fails, mend the check's declaration.",
}


class OpenProblem(Value):
    kind: Literal["hosting", "run", "delivery", "gate", "model", "ladder"]
    subject: str
    cause: str
    detail: str
    next_step: str


@dataclass(frozen=True)
class Health:
    standing: Standing
    count_accepted: Callable[[], int]
    """It lists the whole ledger, and no problem depends on it."""
    open_deliveries: tuple[Attempt, ...]
    ladder: tuple[Result, ...]
    is_behind: bool
    """Deliveries, decisions or edits are waiting for the next run."""
    hosting: tuple[OpenProblem, ...] = ()
    """What is wrong with an environment's own running."""
    environment: str = LOCAL
    catalog_warnings: tuple[str, ...] = ()

    @property
    def deliveries(self) -> dict[str, int]:
        counts = Counter(attempt.status for attempt in self.open_deliveries)
        return {"accepted": self.count_accepted()} | {
            status.value: counts[status] for status in _NEXT_FOR_DELIVERY
        }

    @property
    def rungs(self) -> dict[Rung, Verdict]:
        return {rung: worst(r.status for r in self.ladder if r.rung == rung) for rung in Rung}

    @property
    def first_failing_rung(self) -> Rung | None:
        return next((r for r, verdict in self.rungs.items() if verdict == Verdict.FAIL), None)

    @property
    def problems(self) -> list[OpenProblem]:
        """In the order in which to look at them."""
        of_data = (*self._of_deliveries(), *self._of_build(), *self._of_ladder())
        return [
            problem.changed(next_step=self.advice(problem.next_step))
            for problem in (*self.hosting, *self._of_run(), *of_data)
        ]

    def advice(self, text: str) -> str:
        return in_environment(text, self.environment)

    def without(self, is_unwanted: Callable[[Result], bool]) -> "Health":
        return replace(self, ladder=tuple(r for r in self.ladder if not is_unwanted(r)))

    def _of_run(self) -> Iterator[OpenProblem]:
        if shortfall := self.standing.shortfall:
            yield OpenProblem(
                kind="run",
                subject="the lake knows less than the tables",
                cause=RECORD_LOST,
                detail=shortfall.detail,
                next_step=shortfall.remedy,
            )
        if self.standing.error:
            yield OpenProblem(
                kind="run",
                subject="the last run",
                cause="UNFINISHED",
                detail=self.standing.error,
                next_step=remedy_for(self.standing.error) or "`weir run` carries on from there.",
            )

    def _of_deliveries(self) -> Iterator[OpenProblem]:
        for attempt in self.open_deliveries:
            yield OpenProblem(
                kind="delivery",
                subject=f"{attempt.entity or 'delivery'} {attempt.delivery} is {attempt.status}",
                cause=str(attempt.cause),
                detail=attempt.detail,
                next_step=_NEXT_FOR_CAUSE.get(
                    str(attempt.cause), _NEXT_FOR_DELIVERY[attempt.status]
                ),
            )

    def _of_build(self) -> Iterator[OpenProblem]:
        for gate in self.standing.gates:
            if gate.blocks:
                yield OpenProblem(
                    kind="gate",
                    subject=f"{gate.model} failed the gate {gate.name}",
                    cause="GATE_FAILED",
                    detail=f"{gate.failing:,} failing{', ' if gate.detail else ''}{gate.detail}",
                    next_step=gate.remedy
                    or "Send a correction, retire the delivery, or mend the rule or model.",
                )
        for step in self.standing.unbuilt:
            if step.status == "error":
                yield OpenProblem(
                    kind="model",
                    subject=f"{step.step} did not build",
                    cause="BUILD_FAILED",
                    detail=step.detail,
                    next_step=remedy_for(step.detail) or "Mend the model, and run again.",
                )

    def _of_ladder(self) -> Iterator[OpenProblem]:
        unbuilt = {step.step for step in self.standing.unbuilt}
        for result in self.ladder:
            if result.is_problem and not is_about_open_delivery(result):
                is_held_back = result.check_name.partition(".")[0] in unbuilt
                yield OpenProblem(
                    kind="ladder",
                    subject=f"{result.rung} {result.check_name} {result.currency or ''}".strip(),
                    cause=str(result.cause),
                    detail=result.detail,
                    next_step=HELD_BACK if is_held_back else _next_step(result),
                )


def _next_step(result: Result) -> str:
    # A business check may give a cause of its own the same name.
    if (result.rung, result.cause) == (Rung.SOURCE_TO_FILE, BALANCE_BREAK):
        return _NEXT_FOR_GAP
    if result.cause == QUERY_FAILED and (remedy := remedy_for(result.detail)):
        return remedy
    return _NEXT_FOR_CAUSE.get(str(result.cause), _NEXT_FOR_RUNG[result.rung])


def read_health(landing: Store, lake: Store) -> Health:
    return health_of(lake, landing.list(), Ledger(lake).open_deliveries(), Ledger(lake).count)


def health_of(
    lake: Store,
    in_landing: Iterable[Entry],
    open_deliveries: Sequence[OpenDelivery],
    count_accepted: Callable[[], int],
) -> Health:
    """For a caller who needs these listings too."""
    standing = read_standing(lake)
    known = {delivery.attempt.manifest_path for delivery in open_deliveries}
    arrivals = any(is_manifest(entry.path) and entry.path not in known for entry in in_landing)
    return Health(
        standing=standing,
        count_accepted=count_accepted,
        open_deliveries=tuple(delivery.attempt for delivery in open_deliveries),
        ladder=(*check_open_deliveries(open_deliveries), *standing.ladder_of_lake),
        is_behind=arrivals,
        catalog_warnings=tuple(read_state(lake).warnings),
    )
