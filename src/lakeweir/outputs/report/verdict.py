"""The verdict that the report opens with, and the problems behind it."""

from collections.abc import Sequence
from dataclasses import dataclass

from lakeweir.ingest.ledger import Stake
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.verdict import OpenProblem, Trust
from lakeweir.project.meta import GateResult
from lakeweir.reconcile.results import Result, Rung, Verdict

_MOST_PROBLEMS, _MOST_CHECKS = 30, 60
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
    problems: Bounded[OpenProblem]
    rungs: tuple[RungLine, ...]
    notable: Bounded[Result]
    """The checks that did not simply pass, the worst first."""
    gates: int
    failed_gates: Bounded[GateResult]
    """The gates that found failing rows, including those that only warn."""
    unbuilt: tuple[str, ...]


def answer_of(health: Health, comparisons: Sequence[str]) -> Answer:
    """Build the verdict from masked health, with business problems last, in `comparisons` order."""
    order = {f"{Rung.BUSINESS} {name}": place for place, name in enumerate(comparisons)}
    problems = sorted(health.problems, key=lambda problem: order.get(problem.subject, -1))
    by_rung = {rung: [result for result in health.ladder if result.rung == rung] for rung in Rung}
    notable = (result for result in health.ladder if result.status != Verdict.PASS)
    gates = health.current_state.gates
    return Answer(
        trust=health.verdict.trust,
        left_out=health.verdict.left_out,
        is_behind=health.is_behind,
        problems=first(_MOST_PROBLEMS, problems),
        rungs=tuple(_line(rung, health.rungs[rung], own) for rung, own in by_rung.items()),
        notable=first(_MOST_CHECKS, sorted(notable, key=lambda r: -list(Verdict).index(r.status))),
        gates=len(gates),
        failed_gates=first(_MOST_CHECKS, (gate for gate in gates if gate.failing)),
        unbuilt=tuple(step.step for step in health.current_state.unbuilt),
    )


def _line(rung: Rung, status: Verdict, results: Sequence[Result]) -> RungLine:
    wanting = [r for r in results if r.status == status and status in _NOT_PASSED]
    return RungLine(rung, status, len(results), len(wanting))
