"""Files in each format, and what a reader makes of them."""

import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from lakeweir.ingest.formats import read_chunks
from lakeweir.project.rules.entities import Entity

COLUMNS = {"id": "text", "amount": "money", "note": "text"}


def chunks(content, name="a.csv", columns=COLUMNS, **options):
    entity = Entity.model_validate({"key": "id", "columns": columns, "file": options})
    content = content if isinstance(content, bytes) else content.encode()
    return list(read_chunks(io.BytesIO(content), name, entity))


def read(*arguments, **options):
    """Each record by its row: its values that are not null, or its raw text if it is malformed."""
    found = {}
    for chunk in chunks(*arguments, **options):
        for row in chunk.rows.to_pylist():
            number, raw = row.pop("_source_row"), row.pop("_malformed")
            place = (chunk.sheet, number) if chunk.sheet else number
            assert place not in found
            found[place] = raw or {name: text for name, text in row.items() if text is not None}
    return dict(sorted(found.items()))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def with_xml(book, old, new):
    """The workbook as another program would have written its first sheet."""
    with zipfile.ZipFile(io.BytesIO(book)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].decode().replace(" />", "/>")
    sheet = sheet.replace("<v></v>", "<v/>")
    assert old in sheet, sheet
    parts["xl/worksheets/sheet1.xml"] = sheet.replace(old, new)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as target:
        for name, part in parts.items():
            target.writestr(name, part)
    return content.getvalue()


def parquet(columns, **options):
    pq.write_table(pa.table(columns), content := io.BytesIO(), **options)
    return content.getvalue()
