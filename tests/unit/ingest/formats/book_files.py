"""Workbooks of each kind from the same rows, and large ones for the benchmark."""

import io
import zipfile
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import xlwt

HEADER = ["id", "date", "name", "amount"]
_MOST_IN_XLS = 65_535
_SPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [
        *((each, each) for each in ("office", "table", "text", "style")),
        ("number", "datastyle"),
    ]
)


@dataclass(frozen=True)
class Shown:
    """A number with a display format."""

    value: float
    code: str


class Xml(str):
    """A cell of an ods, as it is to be written."""


def payments(rows):
    first = date(2026, 1, 1)
    return [
        [f"P{n:08}", first + timedelta(n % 365), f"Customer {n % 997}", (n * 7919 % 99_991) / 100]
        for n in range(1, rows + 1)
    ]


def xlsx(rows):
    return as_xlsx({"Payments": [HEADER, *payments(rows)]})


def xls(rows):
    """In as many sheets as it takes."""
    lines = payments(rows)
    starts = range(0, max(rows, 1), _MOST_IN_XLS)
    return as_xls({f"From {at + 1}": [HEADER, *lines[at : at + _MOST_IN_XLS]] for at in starts})


def ods(rows):
    return as_ods({"Payments": [HEADER, *payments(rows)]})


def as_xlsx(sheets, hidden=(), is_1904=False):
    book = openpyxl.Workbook(write_only=True)
    book.epoch = openpyxl.utils.datetime.MAC_EPOCH if is_1904 else book.epoch
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append([_xlsx_cell(sheet, cell) for cell in row])
    book.save(content := io.BytesIO())
    return content.getvalue()


def _xlsx_cell(sheet, value):
    if not isinstance(value, Shown):
        return value
    cell = openpyxl.cell.WriteOnlyCell(sheet, value.value)
    cell.number_format = value.code
    return cell


def as_xls(sheets, hidden=(), is_1904=False):
    book, styles = xlwt.Workbook(), {}
    book.dates_1904 = is_1904
    of_type = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm", time: "hh:mm"}
    for title, rows in sheets.items():
        sheet = book.add_sheet(title)
        sheet.visibility = int(title in hidden)
        for number, row in enumerate(rows):
            for at, cell in enumerate(row):
                code = cell.code if isinstance(cell, Shown) else of_type.get(type(cell), "General")
                style = styles.get(code) or styles.setdefault(code, xlwt.easyxf("", code))
                if isinstance(cell, str) and cell.startswith("#"):
                    sheet.row(number).set_cell_error(at, cell.replace("#N/A", "#N/A!"))
                elif cell is not None:
                    sheet.write(number, at, cell.value if isinstance(cell, Shown) else cell, style)
    book.save(content := io.BytesIO())
    return content.getvalue()


def as_ods(sheets, hidden=(), styles="", manifest="<manifest/>"):
    """A row may be XML too, and so may a column's element above the rows."""
    tables = "".join(
        f'<table:table table:name={quoteattr(title)} table:style-name="{title in hidden}">'
        f"{''.join(map(_ods_row, rows))}</table:table>"
        for title, rows in sheets.items()
    )
    content = (
        f"<office:document-content {_SPACES}><office:automatic-styles>{styles}"
        '<style:style style:name="True" style:family="table">'
        '<style:table-properties table:display="false"/></style:style></office:automatic-styles>'
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    parts = {"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": manifest}
    return zipped(parts)


def _ods_row(row):
    if isinstance(row, Xml):
        return row
    return f"<table:table-row>{''.join(map(_ods_cell, row))}</table:table-row>"


def _ods_cell(cell):
    match cell:
        case Xml():
            return cell
        case None:
            return "<table:table-cell/>"
        case str() if cell.startswith("#"):
            typed = 'string" office:string-value="" table:formula="of:=[.Z9]'
        case str():
            typed = "string"
        case bool():
            typed = f'boolean" office:boolean-value="{str(cell).lower()}'
        case date():
            typed = f'date" office:date-value="{cell.isoformat()}'
        case time():
            typed = f'time" office:time-value="{cell:PT%HH%MM%SS}'
        case _:
            typed = f'float" office:value="{cell}'
    text = f"<text:p>{escape(str(cell))}</text:p>"
    return f'<table:table-cell office:value-type="{typed}">{text}</table:table-cell>'


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, data in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, data, zipfile.ZIP_STORED if name == "mimetype" else method)
    return content.getvalue()
