"""A table in each format, and what comes of reading it by some rules."""

import csv
import gzip
import io
import json
import re
from decimal import Decimal

import yaml

from lakeweir.ingest.formats import read_chunks
from lakeweir.ingest.readers.table.extents import unmet
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values.shapes import number
from tests.unit.ingest.files import parquet, workbook

LINES = "columns: {date: date, text: text, amount: money}"
KEYED = "key: id\ncolumns: {id: text, text: text, amount: {type: money, required: true}}"


def table(text):
    """Rows are written with a `/` between them, and the 1st of June as `d1`."""
    dated = re.sub(r"\bd(\d\d?)\b", lambda day: f"2026-06-{day[1]:0>2}", text)
    return list(csv.reader(re.split(" / ?", dated)))


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(), "a.csv"


def as_sheet(rows):
    def typed(cell):
        return float(cell) if re.fullmatch(r"-?\d+\.\d+", cell) else cell or None

    return workbook(June=[[*map(typed, row)] for row in rows]), "a.xlsx"


def as_json(rows):
    objects = [{k: v or None for k, v in zip(rows[0], row, strict=True)} for row in rows[1:]]
    return json.dumps(objects).encode(), "a.json"


def as_parquet(rows):
    columns = {name: [cell or None for cell in cells] for name, *cells in zip(*rows, strict=True)}
    return parquet(columns), "a.parquet"


WITH_LINES = {
    "csv": as_csv,
    "quoted": lambda rows: as_csv(rows, delimiter=";", quoting=csv.QUOTE_ALL),
    "xlsx": as_sheet,
}
FORMATS = WITH_LINES | {
    "reversed": lambda rows: as_csv([row[::-1] for row in rows], delimiter="\t"),
    "gzip": lambda rows: (gzip.compress(as_csv(rows)[0]), "a.csv.gz"),
    "json": as_json,
    "parquet": as_parquet,
}


class Read:
    def __init__(self, rules, content, name="a.csv"):
        self.entity = Entity.model_validate(yaml.safe_load(rules))
        content = content if isinstance(content, bytes) else content.encode()
        self.chunks = list(read_chunks(io.BytesIO(content), name, self.entity))
        self.rows = [row for chunk in self.chunks for row in chunk.rows.to_pylist()]
        self.holds = [hold for chunk in self.chunks for hold in chunk.holds]
        totals = (total for chunk in self.chunks for total in chunk.grand_totals)
        self.holds[:0] = [total.hold for total in totals if not total.beside]
        extents = [extent for chunk in self.chunks for extent in chunk.extents]
        self.holds += [hold for _, hold in unmet({name: extents}, len(self.rows), "e")]

    @property
    def outcome(self):
        """The first hold's cause, or else the number of records and the sum of their money."""
        if self.holds:
            return self.holds[0].cause
        names = [name for name in self.entity.money_columns if name != "balance"]
        cells = (row.get(name) or "" for row in self.rows for name in names)
        amounts = (number(cell, self.entity.file.decimal_mark) for cell in cells)
        return len(self.rows), float(sum(filter(None, amounts), Decimal(0)))
