"""`weir run --dry-run` on a laptop: a real run, in a copy of the project that is thrown away."""

from __future__ import annotations

import os
import shutil
import tempfile
from contextlib import nullcontext, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from lakeweir.cli.output import figure, print_json, print_table, say, signed
from lakeweir.project.layout import Layout

if TYPE_CHECKING:
    from lakeweir.cli.session import Session
    from lakeweir.pipeline.preview.figures import Figures, Preview


def preview(session: Session, *, full_refresh: bool, as_of: datetime | None) -> Preview:
    from lakeweir.pipeline.preview.figures import Preview, compared
    from lakeweir.pipeline.state.confirmations import Confirmation
    from lakeweir.pipeline.state.ledger_index import LakeBehindError

    layout = session.layout
    home = layout.database.parent if layout.database.parent.is_dir() else None
    with tempfile.TemporaryDirectory(prefix="dry-run-", dir=home) as scratch:
        with session.reader() if layout.database.exists() else nullcontext():  # Keeps runs out.
            _copy(layout, Layout(Path(scratch)))
        trial = type(session)(Path(scratch))
        before, to_confirm, confirmation = _figures(trial), [], None
        while True:
            with suppress(LakeBehindError):  # It is among the problems.
                trial.run(
                    full_refresh=full_refresh, as_of=as_of, yes=True, confirmation=confirmation
                )
            problems = trial.health().problems
            waiting = [p for p in problems if p.confirm_code and p not in to_confirm]
            if not waiting:
                break
            to_confirm += waiting
            codes = [problem.confirm_code for problem in to_confirm]
            why, who, when = trial.signature("a dry run", "weir")
            confirmation = Confirmation(codes=codes, reason=why, decided_by=who, decided_at=when)
        silver = compared(before, _figures(trial))
    return Preview(silver=silver, to_confirm=to_confirm, problems=problems)


def print_preview(session: Session, found: Preview) -> int:
    if session.as_json:
        print_json({"started": False, "would": "load what is new", **dict(found)})
        return 0
    rows = (
        (
            f"  {each.column} {each.currency or ''}" if each.column else f"{each.entity} rows",
            *(figure(each.before), figure(each.after), signed(each.after - each.before)),
        )
        for each in found.silver
    )
    print_table(["Silver", "before", "after", "change"], rows)
    for title, problems in (
        ("These figures need a confirmation:", found.to_confirm),
        ("The run would end with these problems:", found.problems),
    ):
        if problems:
            say(f"\n{title}", "yellow")
        for problem in problems:
            say(f"  {problem.subject}: {problem.detail}\n    {problem.next_step}")
    say("\nNot started: this was tried on a copy, and nothing was changed.")
    return 0


def _figures(session: Session) -> Figures:
    from lakeweir.pipeline.preview.figures import silver_figures

    if not session.layout.database.exists():
        return {}
    with session.reader() as warehouse:
        return silver_figures(session.loaded, warehouse)


def _copy(layout: Layout, copy: Layout) -> None:
    from lakeweir.transform.check import copy_sources

    def link_or_copy(source: str, target: str) -> None:
        """The lake's data files are large, and are never changed in place."""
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
