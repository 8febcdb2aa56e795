"""Pulls the declared sources. One that fails does not stop the others."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from lakeweir.app.session.failures import kind_of
from lakeweir.app.session.local import LocalSession, now
from lakeweir.core.errors import UsageError, WeirError, suggest

if TYPE_CHECKING:
    from lakeweir.ingest.pull import Outcome, Passed, Pulled, Puller
    from lakeweir.project.load import Project, Source

    OnPulled = Callable[[Pulled | Passed], None]


class Pulls(NamedTuple):
    pulled: list[Pulled | Passed]
    failures: dict[str | None, list[WeirError]]
    """The errors by source name. One that stopped the whole pull is under None."""

    @property
    def error(self) -> WeirError | None:
        """All the failures joined into one error, with the highest exit status. None if none."""
        errors = [error for each in self.failures.values() for error in each]
        if not errors:
            return None
        worst = max(errors, key=lambda error: error.exit_status)
        together = kind_of(worst)("\n".join(map(str, errors)))
        together.__cause__ = worst
        return together


def pull(
    session: LocalSession, name: str | None, *, full: bool, on_pulled: OnPulled | None = None
) -> Pulls:
    sources, pulls = _chosen(session.loaded, name), Pulls([], {})
    puller = session.puller()
    for source in sources:
        for outcome in _pull_source(session, puller, source, full=full):
            if isinstance(outcome, WeirError):
                pulls.failures.setdefault(source.name, []).append(outcome)
                continue
            pulls.pulled.append(outcome)
            if on_pulled:
                on_pulled(outcome)
    return pulls


def _pull_source(
    session: LocalSession, puller: Puller, source: Source, *, full: bool
) -> Iterator[Outcome]:
    from lakeweir.ingest.pull import PullAttempt, record_attempt

    began, failures = now(), []
    try:
        for outcome in puller.pull(source, full=full):
            if isinstance(outcome, WeirError):
                failures.append(str(outcome))
            yield outcome
    except WeirError as error:  # Another process is pulling it, and will record that.
        yield error
        return
    if session.is_local:  # In Azure, only the timer records its pulls.
        turn = PullAttempt(began_at=began, failure="\n".join(failures) or None)
        record_attempt(session.lake, source.name, turn)


def _chosen(project: Project, name: str | None) -> list[Source]:
    pullable = [source for source in project.sources if source.pulls]
    if chosen := [source for source in pullable if name in (None, source.name)]:
        return chosen
    hint = suggest(name or "", (source.name for source in pullable))
    raise UsageError(f"No source {f'{name!r} ' if name else ''}with a `pull`; {hint}")
