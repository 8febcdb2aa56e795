"""Converts internal records, which may change, to the API's results, which may not."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC
from typing import TYPE_CHECKING

from lakeweir.api.results import Check, Delivery, Problem, Run, Status

if TYPE_CHECKING:
    from lakeweir.app.session import Ran
    from lakeweir.pipeline.health import Health


def status_of(health: Health) -> Status:
    problems = (
        Problem(
            subject=each.subject,
            cause=each.cause,
            detail=each.detail,
            next_step=each.next_step,
            is_break=each.is_break,
        )
        for each in health.problems
    )
    checks = (
        Check(
            rung=each.rung.value,
            name=each.check_name,
            status=each.status.value,
            cause=each.cause and str(each.cause),
            expected=each.expected,
            actual=each.actual,
            currency=each.currency,
        )
        for each in health.ladder
    )
    checked_at = health.current_state.checked_at
    return Status(
        verdict=health.verdict.trust.value,
        problems=tuple(problems),
        checks=tuple(checks),
        checked_at=checked_at and checked_at.astimezone(UTC),
        is_behind=health.is_behind,
        quarantined_rows=health.verdict.left_out.rows,
    )


def run_of(ran: Ran, notes: Sequence[str]) -> Run:
    swept = ran.outcome.swept
    strays = (f"landing/{path} is not loaded, since no manifest names it." for path in swept.strays)
    return Run(
        **vars(status_of(ran.health)),
        run_id=ran.outcome.run_id,
        deliveries=tuple(
            Delivery(entity=each.entity, id=each.delivery, status=each.status.value)
            for each in swept.attempts
        ),
        built=tuple(step.step for step in ran.outcome.built if step.status == "ok"),
        warnings=(*notes, *strays, *ran.health.catalog_warnings),
    )
