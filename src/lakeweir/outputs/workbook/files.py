"""Writes the workbook's file, and keeps it from replacing somebody's unfinished work."""

import csv
import io
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from lakeweir.core.decisions import Signature
from lakeweir.core.errors import UsageError
from lakeweir.core.escaping import without_formula
from lakeweir.outputs.workbook.cells import guarded
from lakeweir.outputs.workbook.columns import COLUMNS, NAMES, Column
from lakeweir.outputs.workbook.desk import Desk
from lakeweir.outputs.workbook.plan import plan_import
from lakeweir.outputs.workbook.reading import read_sheet
from lakeweir.outputs.workbook.rows import Row
from lakeweir.outputs.workbook.xlsx import as_xlsx

_OTHERWISE = "name another file, or pass --force to overwrite it"


def write_workbook(file: Path, rows: Sequence[Row], about: Mapping[str, str]) -> None:
    """Write the file whole or not at all, in the format that its name ends in."""
    content = _as_csv(rows) if file.suffix.lower() == ".csv" else as_xlsx(rows, about)
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def require_replaceable(file: Path, desk: Desk, signature: Signature) -> None:
    """Raise if a file holds anything that the lake does not."""
    try:
        sheet = read_sheet(file)
    except UsageError as error:
        raise UsageError(
            f"{file} is not a workbook of breaks. To keep it, name another file. "
            "To overwrite it, pass --force."
        ) from error
    plan = plan_import(sheet, desk, signature)
    if rows := sorted({*plan.rows, *plan.problems, *plan.unused}):
        raise UsageError(
            f"{file} has entries that were never imported, the first in row {rows[0]}. "
            f"Import them with `weir break import`, {_OTHERWISE}."
        )
    if sheet.added:
        raise UsageError(
            f"{file} has a column that somebody added, {sheet.added[0]!r}, which no import "
            f"keeps. Delete that column, {_OTHERWISE}."
        )


def _as_csv(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(NAMES)
    writer.writerows([_cell(column, row.get(column.name)) for column in COLUMNS] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel reads it as ANSI.


def _cell(column: Column, value: object) -> object:
    if isinstance(value, str):
        return guarded(value) if column.is_entry else without_formula(value)
    return f"{value:f}" if isinstance(value, Decimal) else value
