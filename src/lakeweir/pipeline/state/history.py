"""What runs write to the lake: one record for each run, and the current state."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal

from pydantic import Field

from lakeweir.core.causes import Cause
from lakeweir.core.decisions import list_decisions
from lakeweir.core.ports import Clock, Entry, Store
from lakeweir.core.records import (
    Exact,
    Record,
    Value,
    create_record,
    digest,
    read_record,
    replace_record,
    timed_name,
)
from lakeweir.ingest.ledger import LEDGER
from lakeweir.periods import Restatement
from lakeweir.pipeline.state.identity import Identity
from lakeweir.pipeline.state.ledger_index import Shortfall
from lakeweir.project.layout import Layout
from lakeweir.project.meta import GateResult, Model
from lakeweir.reconcile.layers import is_about_open_delivery
from lakeweir.reconcile.results import Result, Rung
from lakeweir.transform.results import Step, StepStatus

RUNS = "runs"
CURRENT_STATE = "state/standing.json"


class Tariff(Value):
    """The hourly list prices of the Databricks job and the SQL warehouse."""

    currency: str
    job: Exact
    warehouse: Exact

    def cost_of(self, step: str, seconds: float) -> Decimal:
        per_hour = self.job if step == "intake" else self.job + self.warehouse
        return round(per_hour * Decimal(seconds) / 3600, 6)


class Run(Record):
    run_id: str
    command: str
    as_of: datetime
    steps: tuple[Step, ...]
    gates: tuple[GateResult, ...]
    ladder: tuple[Result, ...]
    tariff: Tariff | None = None


class CurrentState(Record):
    """The latest results of everything, so that `weir status` needs no engine."""

    run_id: str | None = None
    checked_at: datetime | None = None
    build_id: str | None = None
    """The last run that changed a table."""
    built_by: str | None = None
    """The last run that planned a build. The warehouse names the same one, unless one crashed."""
    as_of: datetime | None = None
    next_due: datetime | None = None
    """When an item or a delivery will next be overdue, if nothing arrives."""
    inputs: str | None = None
    identities: dict[str, Identity] = Field(default_factory=dict)
    """A copy of `Progress.identities`, which outlasts a deleted database."""
    models: tuple[Model, ...] = ()
    gates: tuple[GateResult, ...] = ()
    unbuilt: tuple[Step, ...] = ()
    """Models that failed or were skipped, and so still show what they showed before."""
    ladder: tuple[Result, ...] = ()
    quarantine: dict[str, dict[str, int]] = Field(default_factory=dict)
    """Rows by entity and reason."""
    restated: tuple[Restatement, ...] = ()
    """The closed periods whose figures are no longer as they were reported."""
    erased: tuple[str, ...] = ()
    """What the last run erased, in sentences."""
    error: str | None = None
    shortfall: Shortfall | None = None
    """The ledger records and decisions that the tables were built from, but the lake has lost."""

    @property
    def ladder_of_lake(self) -> list[Result]:
        """The ladder's results about the lake, without those about what waits in landing."""
        return [result for result in self.ladder if not is_about_open_delivery(result)]

    @property
    def is_in_doubt(self) -> bool:
        """Whether a rerun with no new input might give another result, as after a failed query.

        A query may have failed for want of disk or memory. Damage may have been fixed, or be
        fixable, unless a failed gate is behind it.
        """
        if self.shortfall or any(result.cause == Cause.QUERY_FAILED for result in self.ladder):
            return True
        is_held_back = any(gate.blocks for gate in self.gates)
        return not is_held_back and any(map(_is_damage, self.ladder_of_lake))

    def holds_at(self, moment: datetime) -> bool:
        """Tell whether this state is still true at that moment, if nothing arrives."""
        is_later = self.as_of is not None and self.as_of <= moment
        return is_later and (self.next_due is None or moment < self.next_due)


def _is_damage(result: Result) -> bool:
    """Whether a failed check means damaged tables, and not, say, a late delivery or a break."""
    news = (
        Cause.DELIVERY_MISSING,
        Cause.NO_FIRST_DAY,
        Cause.BALANCE_BREAK,
        Cause.MUCH_QUARANTINED,
        Cause.NO_RULES,
        Cause.AMOUNT_EMPTIED,
        Cause.CURRENCIES_MIXED,
    )
    is_news = result.cause in news or result.rung == Rung.BUSINESS
    return result.is_problem and not is_news


def read_current_state(lake: Store) -> CurrentState:
    return read_record(lake, CURRENT_STATE, CurrentState) or CurrentState()


def inputs_version(layout: Layout, lake: Store, ledger: Iterable[Entry] | None = None) -> str:
    """Digest the accepted deliveries, the decisions and the project's files.

    `ledger` is the ledger's listing, for a caller who has one.
    """
    files = (layout.settings, *sorted(layout.rules.rglob("*")), *sorted(layout.dbt.rglob("*")))
    named = ((file.relative_to(layout.root).as_posix(), file) for file in files if file.is_file())
    own = [(n, f.read_bytes()) for n, f in named if not n.startswith(("dbt/target/", "dbt/logs/"))]
    records = (*(lake.list(LEDGER) if ledger is None else ledger), *list_decisions(lake))
    return digest(sorted((entry.path, entry.size) for entry in records), own)


class Journal:
    """The record of a run in progress, and the current state as that run changes it."""

    def __init__(
        self,
        command: str,
        lake: Store,
        clock: Clock,
        as_of: datetime | None,
        tariff: Tariff | None = None,
    ) -> None:
        self._command, self._lake, self._clock, self._tariff = command, lake, clock, tariff
        self.run_id = timed_name(clock())
        self.as_of = as_of or clock()
        self.current_state = read_current_state(lake).changed(erased=())
        self.steps: list[Step] = []
        self.gates: list[GateResult] = []
        self.ladder: list[Result] = []

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        started, position = self._clock(), len(self.steps)
        status: StepStatus = "ok"
        detail = ""
        try:
            yield
        except BaseException as error:
            status, detail = "error", str(error) or type(error).__name__
            raise
        finally:
            seconds = (self._clock() - started).total_seconds()
            step = Step(
                step=name,
                status=status,
                started_at=started,
                seconds=seconds,
                detail=detail,
                estimated_cost=self._tariff.cost_of(name, seconds) if self._tariff else None,
            )
            self.steps.insert(position, step)

    def update(self, **changes: object) -> None:
        self.current_state = self.current_state.changed(**changes)

    def record(self) -> None:
        run = Run(
            run_id=self.run_id,
            command=self._command,
            as_of=self.as_of,
            steps=tuple(self.steps),
            gates=tuple(self.gates),
            ladder=tuple(self.ladder),
            tariff=self._tariff,
        )
        create_record(self._lake, f"{RUNS}/{self.run_id}.json", run)
        self.update(run_id=self.run_id, checked_at=self._clock())
        replace_record(self._lake, CURRENT_STATE, self.current_state)
