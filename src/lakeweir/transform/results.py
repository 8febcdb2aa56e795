"""The outcome of a build: each step's status and timing, and the gates' results."""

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
    """The step's estimated cost, or None for a model, whose cost is part of the step `build`."""


@dataclass(frozen=True)
class Built:
    steps: dict[str, Step]
    gates: list[GateResult]

    @classmethod
    def together(cls, parts: Iterable["Built"]) -> "Built":
        parts = list(parts)
        steps = {node: step for part in parts for node, step in part.steps.items()}
        return cls(steps, sorted((g for part in parts for g in part.gates), key=lambda g: g.model))

    @property
    def failed(self) -> dict[str, Step]:
        return {node: step for node, step in self.steps.items() if step.status != "ok"}
