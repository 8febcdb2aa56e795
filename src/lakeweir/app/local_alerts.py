"""Alerts where there is no timer: a run on one machine sends them as it ends."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.adapters.local.locks import FileLeases
from lakeweir.adapters.local.variables import Variables
from lakeweir.cloud.monitoring.raised import RAISED, channel_problems
from lakeweir.core.errors import WeirError
from lakeweir.core.ports import Clock
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project.layout import LOCAL, Layout
from lakeweir.project.settings.environments import Settings

_UNFINISHED = OpenProblem(
    kind="run",
    subject="the last run",
    cause="UNFINISHED",
    detail="",
    next_step="`weir run` says why, or carries on from there.",
)
_KILLED = _UNFINISHED.changed(
    next_step="It left no word, as when memory runs out or the machine stops. Another has begun."
)


def _now() -> datetime:
    return datetime.now(UTC)


@contextmanager
def alerting(layout: Layout, health: Callable[[], Health], clock: Clock = _now) -> Iterator[bool]:
    """Goes around a pull and its run, even one with nothing to do. A rehearsal has none.

    Gives whether anyone will be told. A channel that fails then raises nothing: it is among the
    problems of the health after this.
    """
    if not (settings := _with_channels(layout)):
        yield False
        return
    leases = layout.lake.with_name("leases")
    with FileLeases(leases).hold("alerts") as is_held:
        if not is_held:  # The run that is under way will tell.
            yield False
            return
        begun = leases / "alerts-begun"
        if begun.exists():  # Told now, since this run may be killed too.
            with suppress(WeirError, OSError):
                _tell(layout, settings, clock, None, _KILLED)
        begun.touch()
        try:
            yield True
        except Exception:
            with suppress(WeirError, OSError):  # The first failure is the one to report.
                _tell(layout, settings, clock, _if_readable(health), _UNFINISHED)
            raise
        else:
            _tell(layout, settings, clock, health())
        finally:
            begun.unlink(missing_ok=True)


def failing_channels(layout: Layout, clock: Clock = _now) -> list[OpenProblem]:
    lake = FolderStore(layout.lake)
    if lake.stat(RAISED) and (settings := _with_channels(layout)):
        return list(channel_problems(lake, settings.environment(LOCAL), clock()))
    return []


def _with_channels(layout: Layout) -> Settings | None:
    with suppress(WeirError, OSError):  # Whoever needs the settings says what is wrong with them.
        # Loading them costs more than all the rest of a run with nothing to do.
        if LOCAL.encode() not in layout.settings.read_bytes().replace(b"\0", b""):  # Or UTF-16.
            return None
        from lakeweir.project.load import load_settings

        if (settings := load_settings(layout)).environment(LOCAL).all_channels:
            return settings
    return None


def _if_readable(health: Callable[[], Health]) -> Health | None:
    with suppress(Exception):
        return health()
    return None


def _tell(
    layout: Layout, settings: Settings, clock: Clock, health: Health | None, *more: OpenProblem
) -> None:
    from lakeweir.cloud.monitoring.news import Found, follows_from_a_gate, tell
    from lakeweir.outputs.alerts.channels import Channels
    from lakeweir.outputs.alerts.post import Post

    problems = (*(health.problems if health else ()), *more)
    found = [Found.of(each) for each in problems if not follows_from_a_gate(each)]
    channels = Channels(settings.name, LOCAL, settings.environment(LOCAL), Variables)
    tell(FolderStore(layout.lake), Post(channels.routes, clock), found, health)
