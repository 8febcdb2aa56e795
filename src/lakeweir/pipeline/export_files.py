"""Write tables as Parquet, beside the totals that a BI model built on them must reproduce."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Row, Store
from lakeweir.core.records import Exact, Record, Value, read_record, replace_record
from lakeweir.project.load import Project
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.layers import LATEST_EXPORT, TOTALS_FILE, Export, sha256_of
from lakeweir.reconcile.totals import Measure, Totals


class Trust(Value):
    """How far the figures could be trusted when they were exported."""

    build_id: str | None
    as_of: datetime | None
    ladder: dict[str, str]
    open_problems: tuple[str, ...]
    verdict: str | None = None
    chain_head: str | None = None
    """The hash that vouches for the ledger and the decisions. `weir verify --head` checks it."""


class Total(Value):
    column: str
    currency: str | None
    sum: Exact


class ExportedTable(Value):
    table: str
    file: str
    sha256: str
    rows: int
    totals: tuple[Total, ...]


class Exported(Trust, Record):
    """The content of `reconciliation.json`."""

    format_version: int = 1
    """Other programs read this file, so its version moves only when its own shape does."""
    project: str
    tables: tuple[ExportedTable, ...]


class NothingToExportError(UsageError):
    """Raised when no table has been built yet."""


def write_export(
    project: Project,
    gold: Gold,
    lake: Store,
    folder: Path,
    trust: Trust,
    *,
    silver: bool,
    reused: Collection[ExportedTable] = (),
) -> Exported:
    """Write Gold's tables, and Silver's if asked for or if there is no Gold.

    The files of those that are `reused` are where the folder is going already.
    """
    earlier = read_record(lake, LATEST_EXPORT, Export)
    wanted = _wanted_tables(project, gold, silver=silver)
    if not wanted:
        raise NothingToExportError("There is no table to export yet. Run `weir run` first.")
    root, folder = project.layout.root, folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    # The totals go first and come back last, so they never vouch for half an export.
    (folder / TOTALS_FILE).unlink(missing_ok=True)
    done = {each.table: each for each in reused}
    measures = {table: _measures(gold, table) for table in wanted if table not in done}
    totals = Totals(gold.queries)
    totals.of(*(measure for own in measures.values() for measure in own))  # In one statement.
    tables = tuple(
        done.get(table) or _write_table(gold, table, totals.of(*measures[table]), folder)
        for table in wanted
    )
    files = {table.table: table.file for table in tables}
    if earlier and root / earlier.folder == folder:
        for name in set(earlier.files.values()) - set(files.values()):
            (folder / name).unlink(missing_ok=True)

    exported = Exported(**trust.model_dump(), project=project.settings.name, tables=tables)
    (folder / TOTALS_FILE).write_text(exported.model_dump_json(indent=2) + "\n", "utf-8")
    record = Export(
        folder=str(folder.relative_to(root) if folder.is_relative_to(root) else folder),
        build_id=trust.build_id,
        files=files,
        totals_sha256=sha256_of(folder / TOTALS_FILE),
    )
    replace_record(lake, LATEST_EXPORT, record)
    return exported


def _wanted_tables(project: Project, gold: Gold, *, silver: bool) -> list[str]:
    tables = {table for table in gold.models if table.startswith("gold.")}
    if silver or not tables:
        tables |= {table for table in gold.models if table.startswith("silver.")}
        for name, entity in project.entities.items():
            tables.add(f"silver.{name}")
            if entity.kind == "snapshot":
                tables.add(f"silver.{name}_history")
    return sorted(tables & gold.queries.tables.keys())


def _measures(gold: Gold, table: str) -> list[Measure]:
    """Return the sums to take of a table: one measure for each source of currency."""
    sums: dict[str, dict[str, str]] = defaultdict(dict)
    for amount, currency in gold.summable(table).items():
        sums[currency][amount] = f"sum({gold.queries.sql.quote(amount)})"
    return [
        Measure(table=table, slice=None, by={"_currency": sql}, sums=own | {"_rows": "count(*)"})
        for sql, own in (sums or {gold.currency(table): {}}).items()
    ]


def _write_table(gold: Gold, table: str, figures: list[list[Row]], folder: Path) -> ExportedTable:
    file = folder / f"{table.removeprefix('gold.').replace('.', '_')}.parquet"
    draft = file.with_name(f".{file.name}.draft")
    gold.queries.warehouse.write_parquet(table, draft)
    draft.replace(file)
    return ExportedTable(
        table=table,
        file=file.name,
        sha256=sha256_of(file),
        rows=sum(row["_rows"] for row in figures[0]),
        totals=tuple(
            Total(column=column, currency=row["_currency"], sum=row[column] or 0)
            for rows in filter(None, figures)
            for column in rows[0]
            if column not in ("_currency", "_rows")
            for row in sorted(rows, key=lambda row: row["_currency"] or "")
        ),
    )
