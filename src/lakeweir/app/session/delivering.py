"""Copies a user's files to landing, with a manifest."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from lakeweir.app.session.local import LocalSession
from lakeweir.core.errors import UsageError
from lakeweir.project.values.day_patterns import NAME, day_pattern

if TYPE_CHECKING:
    from lakeweir.ingest.deliver import Sent
    from lakeweir.ingest.manifest import Manifest
    from lakeweir.project.load import Project


def deliver_files(
    session: LocalSession,
    entity: str,
    files: Sequence[Path],
    delivery: str | None,
    as_of: str | date | None,
    supersedes: str | None,
    sender: str | None,
) -> tuple[str, Manifest]:
    """Deliver the files as one delivery. Returns its manifest's path, and the manifest."""
    from lakeweir.ingest.deliver import DeliveryRequest, deliver
    from lakeweir.ingest.parse_cache import ParseCache
    from lakeweir.ingest.senders import under_sender

    project = _project_for(session, entity, sender)
    if absent := [str(file) for file in files if not file.is_file()]:
        raise UsageError(f"Not a file: {', '.join(absent)}")
    moment = session.moment(as_of, project.timezone_of(entity))
    request = DeliveryRequest(entity, files, delivery, moment, supersedes, sender=sender)
    path, manifest = deliver(project, session.landing, request, ParseCache.of(project, session.env))
    _take_strays(session, files)
    return path, manifest.model_copy(update={"delivery": under_sender(sender, manifest.delivery)})


def deliver_each(
    session: LocalSession,
    entity: str,
    files: Sequence[Path],
    as_of: str | date | None,
    sender: str | None,
) -> list[Sent]:
    from lakeweir.ingest.deliver import EachFile
    from lakeweir.ingest.parse_cache import ParseCache

    project, sent = _project_for(session, entity, sender), []
    when, cache = _time_or_pattern(session, entity, as_of), ParseCache.of(project, session.env)
    each = EachFile(project, session.landing, session.lake, cache, entity, when, sender)
    with session.progress() as report:
        for one in each.deliver(files) if files else ():
            sent.append(one)
            report("Delivering", len(sent), len(files))
    _take_strays(session, [one.file for one in sent if not one.error])
    return sent


def _project_for(session: LocalSession, entity: str, sender: str | None) -> Project:
    from lakeweir.ingest.senders import Senders

    project = session.loaded
    project.entity(entity)
    Senders(project.settings.senders_of(session.env)).require(sender, entity)
    return project


def _time_or_pattern(
    session: LocalSession, entity: str, as_of: str | date | None
) -> datetime | str | None:
    if isinstance(as_of, str) and "%" in as_of:
        try:
            return day_pattern(as_of)
        except ValueError as error:
            raise UsageError(f"--as-of: {error}") from error
    return NAME if as_of == NAME else session.moment(as_of, session.loaded.timezone_of(entity))


def _take_strays(session: LocalSession, files: Sequence[Path]) -> None:
    from lakeweir.ingest.deliver import take_strays

    if session.is_local:
        take_strays(session.landing, session.layout.landing, files)
