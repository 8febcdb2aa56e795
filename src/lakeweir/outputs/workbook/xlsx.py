"""Writes the rows as an Excel workbook, with a sheet of instructions. It has no formulas."""

import io
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from xlsxwriter import Workbook

from lakeweir.core.errors import UsageError
from lakeweir.outputs.workbook.columns import ACTIONS, COLUMNS, NAMES, Column
from lakeweir.outputs.workbook.rows import Row

_MOST_ROWS, _MOST_DIGITS, _FIRST_YEAR = 1_048_575, 15, 1901
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3A5F"}
_ENTRY_HEADER = {"bold": True, "bg_color": "#FFD966"}
# In a cell formatted as text, Excel keeps 00123 and =A1 as they are typed.
_ENTRY = {"num_format": "@", "bg_color": "#FFF9E5", "border": 1, "border_color": "#E0D8B8"}
_HOW_TO = {
    "Where": "Fill in the yellow columns of the sheet Breaks. A row that you leave stays open.",
    "Write off": "Choose accept as the action, and give a reason.",
    "Match": "Choose match on each row, give the rows the same group, and give one reason.",
    "Adopt a suggestion": "Match its rows, and copy their suggested_group to group.",
    "Note or assign": "These need no action. They come back in the next workbook.",
    "Rearrange": "Filter, delete rows, and add or move columns. Always sort whole rows.",
    "Hand in": "Save the file, and have it imported with: weir break import FILE",
    "Mistakes": "If any row is wrong, nothing is recorded. A second import does no harm.",
}


def as_xlsx(rows: Sequence[Row], about: Mapping[str, str]) -> bytes:
    if len(rows) > _MOST_ROWS:
        raise UsageError(f"{len(rows):,} breaks do not fit a sheet. Export one check, or a .csv.")
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        _write_breaks(book, rows)
        _write_instructions(book, about)
    return content.getvalue()


def _write_breaks(book: Any, rows: Sequence[Row]) -> None:
    sheet, last = book.add_worksheet("Breaks"), max(len(rows), 1)
    entry, day = book.add_format(_ENTRY), book.add_format({"num_format": "yyyy-mm-dd"})
    money = cache(lambda places: book.add_format({"num_format": f"#,##{0:.{places}f}"}))
    for at, column in enumerate(COLUMNS):
        values = [row.get(column.name) for row in rows]
        is_hidden = column.is_optional and not any(values)
        sheet.set_column(at, at, _width(column, values), None, {"hidden": is_hidden})
        header = book.add_format(_ENTRY_HEADER if column.is_entry else _HEADER)
        sheet.write_string(0, at, column.name, header)
        for number, value in enumerate(values, start=1):
            if isinstance(value, Decimal) and len(value.normalize().as_tuple()[1]) <= _MOST_DIGITS:
                sheet.write_number(number, at, value, money(len(f"{value:f}".partition(".")[2])))
            elif isinstance(value, int):
                sheet.write_number(number, at, value)
            elif isinstance(value, date) and value.year >= _FIRST_YEAR:
                sheet.write_datetime(number, at, value, day)
            elif value:
                sheet.write_string(number, at, _text(value), entry if column.is_entry else None)
            elif column.is_entry:
                sheet.write_blank(number, at, None, entry)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, last, len(COLUMNS) - 1)
    action = NAMES.index("action")
    sheet.data_validation(1, action, last, action, {"validate": "list", "source": [*ACTIONS]})
    # Excel would offer to turn a key such as 00123 into a number.
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.set_landscape()
    sheet.repeat_rows(0)


def _width(column: Column, values: Sequence[object]) -> int:
    """Return the column's own width, or more for a long amount, which would show as ####."""
    return max([column.width, *(len(f"{v:,f}") + 2 for v in values if isinstance(v, Decimal))])


def _text(value: object) -> str:
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    return f" {text}" if text.startswith("<r>") else text  # XlsxWriter would take it for XML.


def _write_instructions(book: Any, about: Mapping[str, str]) -> None:
    sheet = book.add_worksheet("Instructions")
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 20)
    sheet.set_column(1, 1, 95)
    title, number = book.add_format(_HEADER), 0
    for heading, lines in {
        "What to do": _HOW_TO,
        "This workbook": about,
        "The columns": {column.name: column.meaning.replace("`", "") for column in COLUMNS},
    }.items():
        sheet.merge_range(number, 0, number, 1, heading, title)
        for at, (label, text) in enumerate(lines.items(), start=number + 1):
            sheet.write_string(at, 0, label)
            sheet.write_string(at, 1, _text(text))
        number += len(lines) + 2
