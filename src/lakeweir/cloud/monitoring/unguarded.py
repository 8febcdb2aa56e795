"""Finding workspaces that can spend money, but that the generation record does not name."""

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
"""The wait before an alert, since a workspace cannot be recorded until it has an address."""


class Sighting(Value):
    workspace: Workspace
    since: datetime


class Sightings(Record):
    unguarded: tuple[Sighting, ...] = ()


def is_unguarded(workspace: Workspace, generation: Generation | None) -> bool:
    return not (workspace.is_deleting or (generation and _names(generation, workspace)))


def note_unguarded(env: CloudEnvironment, workspaces: Iterable[Workspace]) -> None:
    """Log each unguarded workspace for Azure Monitor, and store it for the alert."""
    generation, now = read_generation(env.lake), env.clock()
    found = [each for each in workspaces if is_unguarded(each, generation)]
    for workspace in found:
        log("unguarded", logging.ERROR, workspace=workspace.id)
    before = _read_sightings(env)
    since = {sighting.workspace: sighting.since for sighting in before}
    seen = tuple(Sighting(workspace=each, since=since.get(each, now)) for each in found)
    if seen != before:
        replace_record(env.lake, SIGHTINGS, Sightings(unguarded=seen))


def still_unguarded(env: CloudEnvironment) -> list[Sighting]:
    with suppress(DamagedError):  # A damaged generation record has an alert of its own.
        seen = _read_sightings(env)
        return [each for each in seen if is_unguarded(each.workspace, read_generation(env.lake))]
    return []


def _names(generation: Generation, workspace: Workspace) -> bool:
    """Whether the generation record names this workspace. One with no host yet matches by id."""
    host = generation.workspace_url.partition("://")[2].rstrip("/")
    is_same = workspace.id.lower() == generation.workspace_id.lower()
    return is_same and workspace.host.lower() in (host.lower(), "")


def _read_sightings(env: CloudEnvironment) -> tuple[Sighting, ...]:
    """Read the stored list of unguarded workspaces. A damaged record counts as empty."""
    with suppress(DamagedError):
        return (read_record(env.lake, SIGHTINGS, Sightings) or Sightings()).unguarded
    return ()
