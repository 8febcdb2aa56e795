"""The verdict that the report opens with, and the checks behind it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lakeweir.ingest.ledger import Stake
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.verdict import Trust
from lakeweir.project.meta import GateResult
from lakeweir.reconcile.results import Result, Rung, Verdict

_MOST_CHECKS = 60
_NOT_PASSED = (Verdict.FAIL, Verdict.NOT_CHECKED)


@dataclass(frozen=True)
class RungLine:
    rung: Rung
    status: Verdict
    checks: int
    wanting: int
    """How many of the rung's checks failed or, if none failed, were not checked."""


@dataclass(frozen=True)
class Answer:
    trust: Trust
    left_out: Stake
    is_behind: bool
    problems: int
    moved: int
    """How many closed periods have a change that nobody has acknowledged."""
    rungs: tuple[RungLine, ...]
    notable: Bounded[Result]
    """The checks that did not simply pass, the worst first. A bridge stands for its own."""
    coverage: tuple[Result, ...]
    """The lines that no business check takes, or that two take."""
    gates: int
    failed_gates: Bounded[GateResult]
    """The gates that found failing rows, including those that only warn."""
    unbuilt: tuple[str, ...]


def answer_of(health: Health, bridged: Collection[str]) -> Answer:
    """Build the verdict from masked health. `bridged` names the checks that have a bridge."""
    by_rung = {rung: [result for result in health.ladder if result.rung == rung] for rung in Rung}
    business = by_rung[Rung.BUSINESS]
    others = (r for r in health.ladder if r.rung != Rung.BUSINESS or r.check_name not in bridged)
    notable = (result for result in others if result.status != Verdict.PASS)
    gates = health.current_state.gates
    return Answer(
        trust=health.verdict.trust,
        left_out=health.verdict.left_out,
        is_behind=health.is_behind,
        problems=len(health.problems),
        moved=len(health.restated),
        coverage=tuple(r for r in business if r.check_name.endswith(".coverage")),
        rungs=tuple(_line(rung, health.rungs[rung], own) for rung, own in by_rung.items()),
        notable=first(_MOST_CHECKS, sorted(notable, key=lambda r: -list(Verdict).index(r.status))),
        gates=len(gates),
        failed_gates=first(_MOST_CHECKS, (gate for gate in gates if gate.failing)),
        unbuilt=tuple(step.step for step in health.current_state.unbuilt),
    )


def _line(rung: Rung, status: Verdict, results: Sequence[Result]) -> RungLine:
    wanting = [r for r in results if r.status == status and status in _NOT_PASSED]
    return RungLine(rung, status, len(results), len(wanting))
