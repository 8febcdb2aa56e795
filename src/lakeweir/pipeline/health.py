"""Gather every open problem from the control records, as `weir status` shows them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from lakeweir.core.causes import Cause, Group
from lakeweir.core.errors import in_environment, remedy_for
from lakeweir.core.escaping import escape
from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import Value
from lakeweir.ingest.checksums import is_checksum_list
from lakeweir.ingest.ledger import (
    Attempt,
    Ledger,
    Verification,
    read_holds,
    ways_out,
    without_values,
)
from lakeweir.ingest.manifest import is_manifest, strays, unnamed_files
from lakeweir.ingest.status import Status
from lakeweir.periods import Restatement, unacknowledged
from lakeweir.pipeline.state.history import CurrentState, read_current_state
from lakeweir.pipeline.verdict import Conclusion, OpenProblem, conclude
from lakeweir.project.layout import LOCAL
from lakeweir.reconcile.layers import check_open_deliveries, is_about_open_delivery
from lakeweir.reconcile.results import Result, Rung, Verdict, worst
from lakeweir.transform.catalog import read_state

_NEWS_BY_PLACE = (Cause.DELIVERY_MISSING, Cause.MUCH_QUARANTINED)
_NOT_ABOUT_BREAKS = (
    *(Cause.DELIVERY_MISSING, Cause.QUERY_FAILED, Cause.CHECK_NOT_DECLARED),
    *(Cause.IN_NO_CHECK, Cause.IN_TWO_CHECKS),
)
_HELD_BACK = "It clears once the model builds."
_RESTORE = "Restore the archive from a backup, or undo the change to the rules."
_GATE_REMEDIES = {"has_exchange_rate": "Deliver the missing rate, and run again."}
_GRACE = timedelta(hours=6)
_MOST_NAMED = 20


class NextRun(Value):
    at: datetime
    why: str
    is_out_of_money: bool = False


@dataclass(frozen=True)
class Health:
    current_state: CurrentState
    count_accepted: Callable[[], int]
    """Counts the accepted deliveries. It is a function since it lists the whole ledger."""
    open_deliveries: tuple[Attempt, ...]
    ladder: tuple[Result, ...]
    is_behind: bool
    """True if deliveries, decisions or edits are waiting for the next run."""
    hosting: tuple[OpenProblem, ...] = ()
    """Problems with the environment itself, such as a failed pull or job."""
    next_run: NextRun | None = None
    environment: str = LOCAL
    catalog_warnings: tuple[str, ...] = ()
    strays: tuple[OpenProblem, ...] = ()
    held_in_ledger: int = 0
    restated: tuple[Restatement, ...] = ()
    """The changes to closed periods that nobody has acknowledged."""
    ledger: Sequence[Entry] | None = None
    """The ledger's listing, if one was made."""

    @property
    def deliveries(self) -> dict[str, int]:
        counts = Counter(attempt.status for attempt in self.open_deliveries)
        return {"accepted": self.count_accepted() - self.held_in_ledger} | {
            status.value: counts[status]
            for status in (Status.WAITING, Status.REJECTED, Status.HELD)
        }

    @property
    def verification(self) -> Verification:
        """How the deliveries that the ladder last checked were verified."""
        return sum((r.verification for r in self.ladder if r.verification), Verification())

    @property
    def rungs(self) -> dict[Rung, Verdict]:
        return {rung: worst(r.status for r in self.ladder if r.rung == rung) for rung in Rung}

    @property
    def first_failing_rung(self) -> Rung | None:
        return next((r for r, verdict in self.rungs.items() if verdict == Verdict.FAIL), None)

    @cached_property
    def verdict(self) -> Conclusion:
        of_data = (*self._of_deliveries(), *self.strays, *self._of_build(), *self._of_ladder())
        problems = [
            problem.changed(next_step=self.advice(problem.next_step))
            for problem in (*self.hosting, *self._of_run(), *of_data, *self._of_periods())
        ]
        return conclude(problems, self.ladder, is_behind=self.is_behind)

    @property
    def problems(self) -> Sequence[OpenProblem]:
        return self.verdict.problems

    def advice(self, text: str) -> str:
        return in_environment(text, self.environment)

    def without(self, is_unwanted: Callable[[Result], bool]) -> "Health":
        return replace(self, ladder=tuple(r for r in self.ladder if not is_unwanted(r)))

    def _of_run(self) -> Iterator[OpenProblem]:
        if shortfall := self.current_state.shortfall:
            is_lost = shortfall.cause == Cause.RECORD_LOST
            yield OpenProblem(
                kind="run",
                subject="the lake knows less than the tables"
                if is_lost
                else "the lake was changed",
                cause=shortfall.cause,
                detail=shortfall.detail,
                next_step=shortfall.remedy,
                confirm_code=shortfall.code,
            )
        if self.current_state.error:
            yield OpenProblem(
                kind="run",
                subject="the last run",
                cause=Cause.UNFINISHED,
                detail=self.current_state.error,
                next_step=remedy_for(self.current_state.error) or Cause.UNFINISHED.remedy,
            )

    def _of_deliveries(self) -> Iterator[OpenProblem]:
        for attempt in self.open_deliveries:
            is_counted = attempt.status == Status.ACCEPTED
            state = "counts, and is in doubt" if is_counted else f"is {attempt.status}"
            name = f"{attempt.entity or 'delivery'} {attempt.delivery}"
            yield OpenProblem(
                kind="delivery",
                subject=f"{name} {state}",
                about=name,
                cause=str(attempt.cause),
                detail=self.advice(attempt.detail) if attempt.holds else attempt.detail,
                next_step=ways_out(attempt) if attempt.holds else Cause(str(attempt.cause)).remedy,
                masked_detail=without_values(attempt),
                parts=(attempt.detail,),
            )

    def _of_build(self) -> Iterator[OpenProblem]:
        for gate in self.current_state.gates:
            if gate.blocks:
                yield OpenProblem(
                    kind="gate",
                    subject=f"{gate.model} failed the gate {gate.name}",
                    cause=Cause.GATE_FAILED,
                    detail=f"{gate.failing:,} failing{', ' if gate.detail else ''}{gate.detail}",
                    next_step=gate.remedy
                    or _GATE_REMEDIES.get(gate.name, Cause.GATE_FAILED.remedy),
                    masked_detail=f"{gate.failing:,} failing.",
                    confirm_code=gate.confirm_code,
                )
        for step in self.current_state.unbuilt:
            if step.status == "error":
                yield OpenProblem(
                    kind="model",
                    subject=f"{step.step} did not build",
                    cause=Cause.BUILD_FAILED,
                    detail=step.detail,
                    next_step=remedy_for(step.detail) or Cause.BUILD_FAILED.remedy,
                )

    def _of_ladder(self) -> Iterator[OpenProblem]:
        unbuilt = {step.step for step in self.current_state.unbuilt}
        for result in self.ladder:
            if result.is_problem and not is_about_open_delivery(result):
                is_held_back = result.check_name.partition(".")[0] in unbuilt
                yield OpenProblem(
                    kind="ladder",
                    subject=f"{result.rung} {result.check_name} {result.currency or ''}".strip(),
                    cause=str(result.cause),
                    detail=result.detail,
                    next_step=_HELD_BACK if is_held_back else _next_step(result),
                    masked_detail=_days_over(result),
                    parts=_news_in(result),
                    result=result,
                    is_held_back=is_held_back,
                )

    def _of_periods(self) -> Iterator[OpenProblem]:
        for each in self.restated:
            changes = sorted(each.news or each.changes, key=lambda change: change.column == "rows")
            lines = [c.since("acknowledged" if each.news else "reported") for c in changes[:3]]
            lines += [f"{len(changes) - 3:,} more figures differ"] * (len(changes) > 3)
            if each.news:
                lines.insert(0, "It has changed again since the last acknowledgement")
            yield OpenProblem(
                kind="period",
                subject=f"{each.period} has changed since it was closed",
                cause=Cause.PERIOD_CHANGED,
                detail="\n".join(f"{line}." for line in lines),
                next_step=Cause.PERIOD_CHANGED.remedy.replace("MONTH", each.period),
                parts=(each.identity,),
            )


def _news_in(result: Result) -> tuple[str, ...]:
    places = result.differences if result.cause in _NEWS_BY_PLACE else ()
    return (*places, *map(str, result.days_over))


def _days_over(result: Result) -> str | None:
    days = len(result.days_over)
    return f"It is over the limit on {days:,} day{'s' * (days > 1)}." if days else None


def _next_step(result: Result) -> str:
    cause = Cause.lookup(result.cause)
    if cause == Cause.QUERY_FAILED and (remedy := remedy_for(result.detail)):
        return remedy
    # A business check may give a cause of its own the name of one of ours.
    if result.rung == Rung.BUSINESS and cause not in _NOT_ABOUT_BREAKS:
        return Group.BREAK.remedy
    if cause and cause.group in (Group.RUNG, Group.BREAK):
        return cause.remedy
    return _RESTORE if result.rung == Rung.SOURCE_TO_FILE else Group.RUNG.remedy


def read_health(landing: Store, lake: Store, now: datetime) -> Health:
    return health_of(landing, list(landing.list()), lake, Ledger(lake).count, now)


def health_of(
    landing: Store,
    in_landing: Sequence[Entry],
    lake: Store,
    count_accepted: Callable[[], int],
    now: datetime,
    to_be_taken: Collection[str] = (),
) -> Health:
    """Build the `Health` from existing listings. Files in `to_be_taken` need no manifest."""
    current_state, waiting = read_current_state(lake), Ledger(lake).open_deliveries()
    known = {delivery.attempt.manifest_path for delivery in waiting}
    named = {path for delivery in waiting for path in delivery.files} | {*known, *to_be_taken}
    due = {*(entry.path for entry in in_landing if is_manifest(entry.path)), *to_be_taken}
    in_ledger = read_holds(lake).attempts
    attempts = (*(delivery.attempt for delivery in waiting), *in_ledger)
    return Health(
        current_state=current_state,
        count_accepted=count_accepted,
        open_deliveries=attempts,
        ladder=(*check_open_deliveries(attempts), *current_state.ladder_of_lake),
        is_behind=not due <= known,
        catalog_warnings=tuple(read_state(lake).warnings),
        strays=tuple(_stray_problems(landing, in_landing, named, now)),
        held_in_ledger=sum(attempt.status == Status.HELD for attempt in in_ledger),
        restated=unacknowledged(lake, current_state.restated),
    )


def _stray_problems(
    landing: Store, listed: Sequence[Entry], named: Collection[str], now: datetime
) -> Iterator[OpenProblem]:
    """Report old files that no manifest names. Manifests are read only if there is a suspect."""
    old = {e.path for e in strays(listed, named) if e.size and e.modified < now - _GRACE}
    old = {path for path in old if not is_checksum_list(path.rpartition("/")[2])}
    if paths := old and [e.path for e in unnamed_files(landing, listed) if e.path in old]:
        yield OpenProblem(
            kind="hosting",
            subject="landing holds files that no manifest names",
            cause=Cause.NO_MANIFEST,
            detail="\n".join(map(escape, paths[-_MOST_NAMED:])),
            parts=tuple(paths),
        )


def unlisted_problems(reasons: Mapping[str, str]) -> Iterator[OpenProblem]:
    """Report landing folders that cannot be read, except those that a volume keeps for itself."""
    for path, reason in sorted(reasons.items()):
        if not path.startswith((".", "lost+found/", "System Volume Information/")):
            yield OpenProblem(
                kind="hosting",
                subject=f"landing/{path} cannot be read",
                cause=Cause.UNREADABLE_FILE,
                detail=f"{reason}. No delivery in it is loaded.",
                next_step="Let this account read it, or move it out of landing.",
            )
