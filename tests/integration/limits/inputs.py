"""Files that are as large, deep or tightly packed as is asked for."""

import gzip
import io
import json
import zipfile

import pyarrow as pa

from tests.unit.ingest.files import parquet, with_xml, workbook

HEADER = "id,amount\n"
SHEET = workbook(June=[["id", "amount"], ["a", 1]])
END = "</sheetData>"


def names(count):
    return ["id", "amount", *(f"c{number}" for number in range(count - 2))]


def wide_csv(columns):
    return ",".join(names(columns)) + "\n" + ",".join("1" * columns) + "\n"


def wide_json(columns):
    return json.dumps(dict.fromkeys(names(columns), 1))


def with_note(note):
    return f'{{"id": "a", "amount": 1, "note": {note}}}'


def deep(levels):
    """The record itself is the first level."""
    return with_note("[" * (levels - 1) + "]" * (levels - 1))


def full(values):
    return with_note("[" + ",".join(["null"] * (values - 3)) + "]")


def long_json(characters):
    start = '{"id": "a", "amount": 1'
    return start + " " * (characters - len(start) - 1) + "}"


def long_csv(characters):
    half = "x" * (characters // 2 - 3)
    return "id,amount,b,c\n" + f"a,1,{half},{half}".ljust(characters, "x") + "\n"


def gzipped(start, line, megabytes):
    """gzip may be joined end to end, so one megabyte is packed once."""
    member = gzip.compress((line * (10**6 // len(line))).encode())
    return gzip.compress(start.encode()) + member * megabytes


def sheet_with(rows):
    return deflated(with_xml(SHEET, END, rows + END))


def numbered_row(number):
    return f'<row r="{number}"><c t="inlineStr"><is><t>b</t></is></c></row>'


def sharing(text, rows, cells):
    """Every cell of these rows is the one shared string."""
    book = with_xml(SHEET, END, ("<row>" + '<c t="s"><v>0</v></c>' * cells + "</row>") * rows + END)
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/>'
    with zipfile.ZipFile(io.BytesIO(book)) as source:
        types = source.read("[Content_Types].xml").decode()
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    return deflated(
        book,
        {
            "[Content_Types].xml": types.replace("<Override", listed + "<Override", 1),
            "xl/sharedStrings.xml": f'<sst xmlns="{space}"><si><t>{text}</t></si></sst>',
        },
    )


def deflated(book, replaced=(), method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(io.BytesIO(book)) as source:
        parts = {name: source.read(name) for name in source.namelist()} | dict(replaced)
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as target:
        for name, part in parts.items():
            target.writestr(name, part)
    return content.getvalue()


def repeated(text, rows):
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), rows), [text])


def parquet_of(note, **options):
    """Without Arrow's own schema, as other programs write it."""
    ones = pa.repeat(1, len(note))
    columns = {"id": ones, "amount": ones, "note": note}
    return parquet(columns, store_schema=False, compression="zstd", **options)


def one_list(values):
    return pa.ListArray.from_arrays([0, len(values)], values)
