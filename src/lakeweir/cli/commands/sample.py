"""The `weir sample` command, which writes a masked sample of the deliveries for development."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.app.session import now
from lakeweir.cli.app import command
from lakeweir.cli.output import count, figure, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import DataError, NothingBuiltError, UsageError

if TYPE_CHECKING:
    from lakeweir.outputs.sample import Sample
    from lakeweir.pipeline.health import Health

_KEY = "WEIR_MASK_KEY"
_SHORTEST_KEY = 32


@command("sample")
def sample(
    session: Session,
    masked: Annotated[
        bool, typer.Option("--masked", help=f"Hash or drop personal columns, keyed by {_KEY}.")
    ] = False,
    percent: Annotated[
        float, typer.Option(help="About what percentage of the rows to keep.")
    ] = 100,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write.  [default: export/sample/]")
    ] = None,
) -> None:
    """Write a masked sample of the deliveries, to load into a development environment."""
    from lakeweir.ingest.ledger import Batch
    from lakeweir.outputs.sample import MaskKey, Sampler
    from lakeweir.project.catalog import load_catalog
    from lakeweir.reconcile.gold import Gold
    from lakeweir.reconcile.queries import Queries

    if not masked:
        raise UsageError("A sample is always masked. Say so, with `weir sample --masked`.")
    if not 0 < percent <= 100:
        raise UsageError(f"--percent: expected more than 0 and at most 100, found {percent:g}")
    key, folder = MaskKey(_secret()), _empty_folder(session, out)
    project = session.loaded
    catalog = load_catalog(project.layout, project.entities)
    # The ledger is read first, so that a delivery which arrives meanwhile shows as not built.
    batch = Batch.read(session.lake, now())
    health = session.health()
    _require_built(health)
    with session.reader() as warehouse:
        models = {model.table: model for model in health.current_state.models}
        gold = Gold(models, project.entities, Queries(warehouse, "lakeweir.outputs.sample"))
        written = Sampler(project, catalog, gold, key, percent).write(batch, folder)
    if session.as_json:
        print_json(written.model_dump() | {"folder": str(folder)})
    else:
        _print(written, folder)


def _secret() -> bytes:
    secret = os.fsencode(os.environ.get(_KEY, "").strip())
    if len(secret) < _SHORTEST_KEY:
        raise UsageError(
            f"Set {_KEY} to a secret of at least {_SHORTEST_KEY} characters, such as "
            "`openssl rand -hex 32` gives. Whoever has it can test guesses against a sample."
        )
    return secret


def _empty_folder(session: Session, out: Path | None) -> Path:
    from lakeweir.outputs.evidence import require_writable

    folder = (out or session.export_folder / "sample").resolve()
    require_writable(folder, session.layout)
    if folder.is_relative_to(session.layout.landing.resolve()) and session.is_local:
        raise UsageError(
            f"{folder} is in this project's own landing, so the sample would be counted beside "
            "the rows that it was taken from. Name another folder with --out."
        )
    if folder.is_file() or (folder.exists() and any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. Clear it, or name another with --out.")
    return folder


def _require_built(health: Health) -> None:
    """Fail unless Silver is up to date, since it says which rows are valid."""
    if health.current_state.run_id is None:
        raise NothingBuiltError
    if health.is_behind:
        raise DataError("Deliveries, decisions or edits are waiting. Run `weir run` first.")
    if health.current_state.error or health.current_state.unbuilt:
        raise DataError("The last run did not build every table. See `weir status`.")


def _print(written: Sample, folder: Path) -> None:
    print_table(
        ["Entity", "Deliveries", "Rows", "of"],
        (
            (e.entity, *map(figure, (e.deliveries, e.rows, e.delivered_rows)))
            for e in written.entities
        ),
    )
    say()
    if written.masked:
        print_table(
            ["Column", "Is", "Because of"],
            (
                (m.column, m.treatment, "" if m.because_of == m.column else m.because_of)
                for m in written.masked
            ),
        )
    else:
        say("No column was masked, since catalog/ marks none as personal.", "yellow")
    deliveries = count(
        sum(entity.deliveries for entity in written.entities), "delivery", "deliveries"
    )
    say(f"\nWrote {deliveries} to {folder}. Copy them into the landing of an empty dev lake.")
