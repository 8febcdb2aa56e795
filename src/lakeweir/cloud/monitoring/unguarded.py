"""Workspaces that can spend, and that the guard does not know: it goes by the generation record."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.logs import log
from lakeweir.core.records import DamagedError, Record, Value, read_record, replace_record
from lakeweir.guard.generation import Generation, read_generation
from lakeweir.guard.ports import Workspace

SIGHTINGS = "guard/unguarded.json"

TIME_TO_DEPLOY = timedelta(hours=1)
"""A workspace that has no address yet cannot be recorded."""


class Sighting(Value):
    workspace: Workspace
    since: datetime


class Sightings(Record):
    unguarded: tuple[Sighting, ...] = ()


def is_unguarded(workspace: Workspace, generation: Generation | None) -> bool:
    return not (workspace.is_deleting or (generation and _names(generation, workspace)))


def note_unguarded(environment: CloudEnvironment, workspaces: Iterable[Workspace]) -> None:
    """Logged on every tick for Azure Monitor, and stored for the alert."""
    generation, now = read_generation(environment.lake), environment.clock()
    found = [each for each in workspaces if is_unguarded(each, generation)]
    for workspace in found:
        log("unguarded", logging.ERROR, workspace=workspace.id)
    before = _read_sightings(environment)
    since = {sighting.workspace: sighting.since for sighting in before}
    seen = tuple(Sighting(workspace=each, since=since.get(each, now)) for each in found)
    if seen != before:
        replace_record(environment.lake, SIGHTINGS, Sightings(unguarded=seen))


def still_unguarded(environment: CloudEnvironment) -> list[Sighting]:
    """Not fixed since the last tick."""
    with suppress(DamagedError):  # A damaged generation record has an alert of its own.
        seen = _read_sightings(environment)
        return [
            each for each in seen if is_unguarded(each.workspace, read_generation(environment.lake))
        ]
    return []


def _names(generation: Generation, workspace: Workspace) -> bool:
    """One that has no address yet can run nothing."""
    host = generation.workspace_url.partition("://")[2].rstrip("/")
    is_same = workspace.id.lower() == generation.workspace_id.lower()
    return is_same and workspace.host.lower() in (host.lower(), "")


def _read_sightings(environment: CloudEnvironment) -> tuple[Sighting, ...]:
    """Damaged ones are as good as none, since the next tick sees them again."""
    with suppress(DamagedError):
        return (read_record(environment.lake, SIGHTINGS, Sightings) or Sightings()).unguarded
    return ()
