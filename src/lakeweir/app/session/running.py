"""A whole run: the pull, the pipeline and the alerts."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Literal, NamedTuple

from lakeweir.app.session import pulling
from lakeweir.app.session.failures import explained
from lakeweir.app.session.local import LocalSession, failed_pull
from lakeweir.core.errors import ServiceError

if TYPE_CHECKING:
    from lakeweir.pipeline.health import Health
    from lakeweir.pipeline.outcome import Outcome
    from lakeweir.pipeline.state import Confirmation
    from lakeweir.pipeline.verdict import OpenProblem

FailOn = Literal["any", "pipeline"]


class Ran(NamedTuple):
    outcome: Outcome
    health: Health
    pulls: pulling.Pulls


def run(
    session: LocalSession,
    *,
    pull: bool,
    full_refresh: bool,
    as_of: str | date | None,
    confirmation: Confirmation | None = None,
    on_pulled: pulling.OnPulled | None = None,
) -> Ran:
    from lakeweir.app.local_alerts import alerting

    pulls = pulling.Pulls([], {})

    def health() -> Health:
        return _with_failed_pulls(session.health(), pulls)

    with alerting(session.layout, health) if session.is_local else nullcontext() as has_alerts:
        moment = None if as_of is None else session.moment(as_of, session.loaded.settings.timezone)
        if pull:
            pulls = _try_to_pull(session, on_pulled)
        if not (full_refresh or confirmation or moment) and (idle := session.idle()):
            outcome, unchanged = idle
            ran = Ran(outcome, _with_failed_pulls(unchanged, pulls), pulls)
        else:
            _ = session.loaded  # Faults in the rules come before any other.
            outcome = session.runner.run(
                full_refresh=full_refresh, as_of=moment, confirmation=confirmation
            )
            ran = Ran(outcome, health(), pulls)
    return ran._replace(health=health()) if has_alerts else ran


def failing(health: Health, fail_on: FailOn) -> list[OpenProblem]:
    return [each for each in health.problems if fail_on == "any" or not each.is_for_finance]


def _try_to_pull(session: LocalSession, on_pulled: pulling.OnPulled | None) -> pulling.Pulls:
    """Pull all sources, returning errors rather than raising, so that the run still loads."""
    _ = session.loaded  # A fault in the rules fails the run, and not just the pull.
    try:
        return pulling.pull(session, None, full=False, on_pulled=on_pulled)
    except Exception as error:
        unexpected = ServiceError(f"Unexpected {type(error).__name__}. `weir pull` shows more.")
        return pulling.Pulls([], {None: [explained(error, session.env) or unexpected]})


def _with_failed_pulls(health: Health, pulls: pulling.Pulls) -> Health:
    """Add to `health` the pull failures that the lake does not record, such as a busy source."""
    failed = (failed_pull(s, "\n".join(map(str, errors))) for s, errors in pulls.failures.items())
    known = {problem.subject for problem in health.hosting}
    more = [problem for problem in failed if problem.subject not in known]
    return replace(health, hosting=(*health.hosting, *more)) if more else health
