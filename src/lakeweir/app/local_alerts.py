"""Sends a laptop's alerts at the end of each run, since it has no timer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from lakeweir.app.bootstrap.local import Laptop
from lakeweir.app.session.local import now
from lakeweir.cloud.monitoring import RAISED, channel_problems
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
    next_step="It was killed, as when memory runs out or the machine stops. Another has begun."
)


@contextmanager
def alerting(layout: Layout, health: Callable[[], Health], clock: Clock = now) -> Iterator[bool]:
    """Send alerts when the block ends, and yield whether any will be sent.

    A channel that fails raises nothing. It shows as a problem in the next health.
    """
    if not (settings := _with_channels(layout)):
        yield False
        return
    laptop = Laptop(layout)
    with laptop.leases().hold("alerts") as is_held:
        if not is_held:  # The run that is under way will send them.
            yield False
            return
        begun = laptop.leases_folder / "alerts-begun"
        if begun.exists():  # Sent now, since this run may be killed too.
            with suppress(WeirError, OSError):
                _send(laptop, settings, clock, None, _KILLED)
        begun.touch()
        try:
            yield True
        except Exception:
            with suppress(WeirError, OSError):  # The first failure is the one to report.
                _send(laptop, settings, clock, _if_readable(health), _UNFINISHED)
            raise
        else:
            _send(laptop, settings, clock, health())
        finally:
            begun.unlink(missing_ok=True)


def failing_channels(layout: Layout, clock: Clock = now) -> list[OpenProblem]:
    lake = Laptop(layout).lake()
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


def _send(
    laptop: Laptop, settings: Settings, clock: Clock, health: Health | None, *more: OpenProblem
) -> None:
    from lakeweir.cloud.monitoring import Found, follows_from_a_gate, tell
    from lakeweir.outputs.alerts import Post

    problems = (*(health.problems if health else ()), *more)
    found = [Found.of(each) for each in problems if not follows_from_a_gate(each)]
    tell(laptop.lake(), Post(laptop.routes(settings), clock), found, health)
