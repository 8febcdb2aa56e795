"""How each step of a build went."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from lakeweir.core.records import Exact, Value
from lakeweir.project.meta import GateResult

StepStatus = Literal["ok", "gate_failed", "skipped", "error"]


class Step(Value):
    step: str
    status: StepStatus
    started_at: datetime
    seconds: float
    detail: str = ""
    estimated_cost: Exact | None = None
    """A model has none of its own: it is part of the step `build`."""


@dataclass(frozen=True)
class Built:
    steps: dict[str, Step]
    """By node id."""
    gates: list[GateResult]

    @classmethod
    def together(cls, parts: Iterable["Built"]) -> "Built":
        built = cls({}, [])
        for part in parts:
            built.steps.update(part.steps)
            built.gates.extend(part.gates)
        built.gates.sort(key=lambda gate: gate.model)
        return built

    @property
    def failed(self) -> dict[str, Step]:
        """Those that were skipped too."""
        return {node: step for node, step in self.steps.items() if step.status != "ok"}
