"""Masks the pipeline's messages for the report, keeping only those that cannot quote a row."""

from dataclasses import dataclass, replace

from lakeweir.core.causes import Cause
from lakeweir.core.escaping import MASKED
from lakeweir.ingest.ledger import Attempt, without_values
from lakeweir.outputs.redaction import LEFT_OUT, is_safe
from lakeweir.outputs.report.mask import Mask, currency
from lakeweir.pipeline.health import Health
from lakeweir.project.load import Project
from lakeweir.project.meta import GateResult, Model
from lakeweir.reconcile.results import Result, Rung, Verdict

_WITHHELD = f"{LEFT_OUT} `weir status` shows them."
_GATES_ABOUT_FILES = {
    *("rows_match_files", "unique_source_rows", "within_bronze"),
    *("max_quarantined_percent", "one_snapshot_per_time"),
}


def masked_attempt(attempt: Attempt) -> Attempt:
    if attempt.cause is None or is_safe(attempt.cause):
        return attempt
    parts = attempt.cause.meaning, without_values(attempt), "`weir delivery show` has the details."
    return attempt.changed(detail=" ".join(filter(None, parts)))


def masked_health(health: Health, project: Project, mask: Mask) -> Health:
    state = health.current_state
    masker = _Masker(project, {model.name: model for model in state.models}, mask)
    return replace(
        health,
        current_state=state.changed(
            error=state.error and _WITHHELD,
            gates=tuple(map(masker.gate, state.gates)),
            unbuilt=tuple(step.changed(detail=_WITHHELD) for step in state.unbuilt),
        ),
        open_deliveries=tuple(map(masked_attempt, health.open_deliveries)),
        ladder=tuple(map(masker.result, health.ladder)),
        hosting=tuple(problem.changed(detail=_WITHHELD) for problem in health.hosting),
    )


@dataclass(frozen=True)
class _Masker:
    project: Project
    models: dict[str, Model]
    mask: Mask

    def gate(self, gate: GateResult) -> GateResult:
        is_shown = not gate.detail or self._shows_example(gate)
        return gate if is_shown else gate.changed(detail=f"e.g. {MASKED}")

    def result(self, result: Result) -> Result:
        detail = self._detail(result) if result.detail else ""
        return result.changed(
            detail=detail, currency=currency(result.currency), differences={}, days_over=()
        )

    def _shows_example(self, gate: GateResult) -> bool:
        """Whether a gate's example may be shown: a file and row, or a key that is not personal."""
        if gate.node != gate.model:
            return False
        if entity := self.project.entities.get(gate.model):
            if gate.name in (*_GATES_ABOUT_FILES, *(check.name for check in entity.checks)):
                return True
            return bool(entity.key) and self.mask.shows(f"silver.{gate.model}", entity.key)
        model = self.models.get(gate.model)
        return bool(model and model.grain and self.mask.shows(model.table, model.grain))

    def _detail(self, result: Result) -> str:
        if result.cause == Cause.QUERY_FAILED:
            return _WITHHELD
        if result.status == Verdict.NOT_CHECKED:
            return result.detail
        if result.rung == Rung.BUSINESS:
            return self._business_detail(result)
        if result.rung not in (Rung.SILVER_TO_GOLD, Rung.GOLD_TO_REPORT):
            return result.detail if is_safe(result.cause) else _WITHHELD
        if result.check_name.startswith("export:"):
            return result.detail if result.expected is not None else _WITHHELD
        # A comparison that fails gives an example of a key or a group.
        has_example = result.status == Verdict.FAIL and result.expected is not None
        is_shown = not has_example or self._shows_groups(result.check_name.partition(".")[0])
        return result.detail if is_shown else result.masked_detail or _WITHHELD

    def _business_detail(self, result: Result) -> str:
        check = self.project.business_checks.get(result.check_name)
        if result.status != Verdict.FAIL or (check and self.mask.shows_counterparty(check)):
            return result.detail
        return result.masked_detail or _WITHHELD

    def _shows_groups(self, name: str) -> bool:
        if not (model := self.models.get(name)):
            return False
        groups = model.mirrors.key if model.mirrors else [c for s in model.sums for c in s.by]
        return self.mask.shows(model.table, groups)
