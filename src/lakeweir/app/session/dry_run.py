"""A laptop's dry run: a real run, in a temporary copy of the project."""

import os
import shutil
import tempfile
from contextlib import nullcontext, suppress
from datetime import datetime
from pathlib import Path

from lakeweir.app.session.local import LocalSession, now
from lakeweir.pipeline.preview import Figures, Preview, compared, silver_figures
from lakeweir.pipeline.state import Confirmation, LakeBehindError
from lakeweir.project.layout import Layout
from lakeweir.transform.check import copy_sources


def preview_run(session: LocalSession, *, full_refresh: bool, as_of: datetime | None) -> Preview:
    """Run on a copy of the project, confirming any data loss, and return how Silver changes."""
    layout = session.layout
    home = layout.database.parent if layout.database.parent.is_dir() else None
    with tempfile.TemporaryDirectory(prefix="dry-run-", dir=home) as scratch:
        with session.reader() if layout.database.exists() else nullcontext():  # Keeps runs out.
            _copy(layout, Layout(Path(scratch)))
        trial = type(session)(Path(scratch))
        before, to_confirm, confirmation = _figures(trial), [], None
        erased: tuple[str, ...] = ()
        while True:
            with suppress(LakeBehindError):  # It is among the problems.
                trial.runner.run(full_refresh=full_refresh, as_of=as_of, confirmation=confirmation)
            problems = (health := trial.health()).problems
            erased += health.current_state.erased
            waiting = [p for p in problems if p.confirm_code and p not in to_confirm]
            if not waiting:
                break
            to_confirm += waiting
            codes = [problem.confirm_code for problem in to_confirm]
            confirmation = Confirmation(
                codes=codes, reason="a dry run", decided_by="weir", decided_at=now()
            )
        silver = compared(before, _figures(trial))
    return Preview(silver=silver, to_confirm=to_confirm, problems=problems, erased=erased)


def _figures(session: LocalSession) -> Figures:
    if not session.layout.database.exists():
        return {}
    with session.reader() as warehouse:
        return silver_figures(session.loaded, warehouse)


def _copy(layout: Layout, copy: Layout) -> None:
    def link_or_copy(source: str, target: str) -> None:
        """Hard-link archive and Bronze files, which are large and never change. Copy others."""
        if Path(source).relative_to(layout.lake).parts[0] in ("archive", "bronze"):
            with suppress(OSError):
                os.link(source, target)
                return
        shutil.copy2(source, target)

    copy.database.parent.mkdir()
    database = layout.database.parent.glob(f"{layout.database.name}*")
    for source in (layout.settings, layout.rules, layout.catalog, layout.dbt, *database):
        target = copy.root / source.relative_to(layout.root)
        if source.is_dir():
            copy_sources(source, target)
        elif source.is_file():
            shutil.copy2(source, target)
    if layout.landing.is_dir():
        with suppress(shutil.Error):  # What may not be read is not loaded by a real run either.
            shutil.copytree(layout.landing, copy.landing, symlinks=True)
    if layout.lake.is_dir():
        shutil.copytree(layout.lake, copy.lake, copy_function=link_or_copy)
