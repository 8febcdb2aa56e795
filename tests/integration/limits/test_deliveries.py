"""Each limit on a delivery, from both sides, beside a good one and under a cap."""

import gzip
import json

import pyarrow as pa
import pytest

from lakeweir.core import limits
from lakeweir.core.limits import (
    AS_TEXT,
    COLUMNS,
    FILES,
    HEADER_FIELDS,
    JSON_DEPTH,
    JSON_VALUES,
    MALFORMED_ROWS,
    MANIFEST_BYTES,
    MANIFEST_VALUES,
    NAME,
    RECORD,
    SEARCHED_LINE,
    SHEET_ROWS,
    SKIPPED_ROWS,
    TOTALS,
    UNPACKED,
    VALUE,
)
from tests.integration.limits import inputs as make
from tests.integration.limits.inputs import HEADER
from tests.unit.ingest.dock import GOOD, OTHER, amend
from tests.unit.ingest.files import parquet, with_xml, workbook

MEGABYTE = "x" * 10**6
STYLED = '<c r="XFD{}" s="0"/></row>'


def verdict(capped, dock):
    """Of the one that came first, once the good one behind it is seen to be accepted."""
    dock.drop("payment", "good", OTHER)
    verdicts = capped.sweep(dock)
    assert verdicts.pop("good") == [None, "1 records verified"]
    (other,) = verdicts.values()
    return other


def padded(fields):
    commas = "," * (fields - 2)
    return f"id,amount{commas}\na,1{commas}\n"


PAST = {
    "columns.csv": (COLUMNS, lambda: make.wide_csv(COLUMNS.most + 1)),
    "columns.jsonl": (COLUMNS, lambda: make.wide_json(COLUMNS.most + 1)),
    "columns.xlsx": (COLUMNS, lambda: workbook(June=[make.names(COLUMNS.most + 1)])),
    "columns.parquet": (COLUMNS, lambda: parquet({n: [1] for n in make.names(COLUMNS.most + 1)})),
    "a key to a line.jsonl": (COLUMNS, lambda: "".join(f'{{"k{n}":1}}\n' for n in range(50_000))),
    "header.csv": (HEADER_FIELDS, lambda: padded(HEADER_FIELDS.most + 1)),
    "name.csv": (NAME, lambda: "id,amount," + "n" * (NAME.most + 1)),
    "name of many.jsonl": (NAME, lambda: f'{{"{MEGABYTE}": {make.wide_json(4000)}}}'),
    "value.csv": (VALUE, lambda: HEADER + "x" * (VALUE.most + 1) + ",1"),
    "value.jsonl": (VALUE, lambda: make.with_note('"' + "é" * (VALUE.most // 2) + 'x"')),
    "value.parquet": (VALUE, lambda: make.parquet_of(["x" * (VALUE.most + 1)])),
    "record.csv": (RECORD, lambda: make.long_csv(RECORD.most + 1)),
    "open quote.csv": (RECORD, lambda: HEADER + 'a,"' + (MEGABYTE + "\n") * 40),
    "record.jsonl": (RECORD, lambda: "{}\n" + make.long_json(RECORD.most + 1)),
    "record.json": (RECORD, lambda: f"[{make.long_json(RECORD.most + 1)}]"),
    "endless record.json": (RECORD, lambda: '["' + MEGABYTE * 25),
    "record of shared text.xlsx": (RECORD, lambda: make.sharing(MEGABYTE, 1, 4000)),
    "list of one text.parquet": (
        RECORD,
        lambda: make.parquet_of(make.one_list(make.repeated(MEGABYTE, 100_000))),
    ),
    "malformed.csv": (MALFORMED_ROWS, lambda: HEADER + "x\n" * 4_000_000),
    "row number.xlsx": (SHEET_ROWS, lambda: make.sheet_with(make.numbered_row(10**15))),
    "depth.json": (JSON_DEPTH, lambda: f"[{make.deep(JSON_DEPTH.most + 1)}]"),
    "depth.jsonl": (JSON_DEPTH, lambda: make.deep(JSON_DEPTH.most + 1)),
    "bottomless.json": (JSON_DEPTH, lambda: "[" * 10**6),
    "values.json": (JSON_VALUES, lambda: f"[{make.full(JSON_VALUES.most + 1)}]"),
    "values.parquet": (
        JSON_VALUES,
        lambda: make.parquet_of(make.one_list(pa.nulls(JSON_VALUES.most, pa.int8()))),
    ),
    "ten gigabytes.jsonl.gz": (
        UNPACKED,
        lambda: make.gzipped("", '{"id": "a", "amount": 1}\n', 10_000),
    ),
    "just over.csv.gz": (UNPACKED, lambda: make.gzipped(HEADER, " " * 999 + "\n", 100)),
    "twice.csv.gz.gz": (UNPACKED, lambda: gzip.compress(make.gzipped(HEADER, "a,1\n", 10_000))),
    "packed.parquet.gz": (UNPACKED, lambda: make.gzipped("PAR1", "\0", 10_000)),
    "tags.xlsx": (UNPACKED, lambda: make.sheet_with("<row>" + "<c/>" * 5_000_000 + "</row>")),
    "shared text.xlsx": (AS_TEXT, lambda: make.sharing(MEGABYTE, 10_000, 1)),
    "dictionary.parquet": (AS_TEXT, lambda: make.parquet_of(make.repeated(MEGABYTE, 50_000))),
    "dictionary in a struct.parquet": (
        AS_TEXT,
        lambda: make.parquet_of(pa.StructArray.from_arrays([make.repeated(MEGABYTE, 50_000)], "a")),
    ),
    "runs.parquet": (
        AS_TEXT,
        lambda: parquet({"id": pa.nulls(16 * 10**6)}, row_group_size=10**8),
    ),
    "short rows.csv": (AS_TEXT, lambda: make.wide_csv(3000) + "x\n" * 100_000),
}

INSIDE = {
    "columns.csv": (1, lambda: make.wide_csv(COLUMNS.most)),
    "columns.jsonl": (1, lambda: make.wide_json(COLUMNS.most)),
    "empty columns.csv": (1, lambda: padded(HEADER_FIELDS.most)),
    "empty columns.xlsx": (
        1,
        lambda: with_xml(
            with_xml(make.SHEET, "</row><row", STYLED.format(1) + "<row"),
            "</row></",
            STYLED.format(2) + "</",
        ),
    ),
    "empty lines.csv": (2, lambda: make.wide_csv(500) + "\n" * 4_000_000 + "1," * 499 + "1"),
    "name.csv": (0, lambda: "id,amount," + "n" * NAME.most),
    "value.csv": (1, lambda: HEADER + "x" * VALUE.most + ",1"),
    "value of many lines.csv": (1, lambda: HEADER + '"' + "123456789\n" * 10**6 + '",1'),
    "record.csv": (1, lambda: make.long_csv(RECORD.most)),
    "record.jsonl": (2, lambda: "{}\r\n" + make.long_json(RECORD.most) + "\r\n"),
    "record.json": (1, lambda: f"[{make.long_json(RECORD.most)}]"),
    "malformed.csv": (MALFORMED_ROWS.most, lambda: GOOD[:10] + "x\n" * MALFORMED_ROWS.most),
    "row number.xlsx": (2, lambda: make.sheet_with(make.numbered_row(SHEET_ROWS.most))),
    "depth.json": (1, lambda: f"[{make.deep(JSON_DEPTH.most)}]"),
    "values.json": (1, lambda: f"[{make.full(JSON_VALUES.most)}]"),
    "just under.csv.gz": (0, lambda: make.gzipped(HEADER, " " * 999 + "\n", 99)),
    "shared text.xlsx": (100, lambda: make.sharing(MEGABYTE, 99, 1)),
    "dictionary.parquet": (99, lambda: make.parquet_of(make.repeated(MEGABYTE, 99))),
}


@pytest.mark.parametrize("name", PAST)
def test_a_file_past_a_limit_is_refused_with_the_limit_named(name, capped, dock):
    limit, content = PAST[name]
    dock.drop("payment", "1", {name: content()}, rows=1)
    cause, detail = verdict(capped, dock)
    assert cause == "UNREADABLE_FILE", detail
    assert detail.startswith(name)
    assert str(limit) in detail


@pytest.mark.parametrize("name", INSIDE)
def test_a_file_just_inside_a_limit_is_accepted(name, capped, dock):
    rows, content = INSIDE[name]
    dock.drop("payment", "1", {name: content()}, rows=rows)
    assert verdict(capped, dock) == [None, f"{rows} records verified"]


def test_the_columns_of_all_files_count_together(capped, dock):
    files = {"a.csv": make.wide_csv(3000), "b.csv": make.wide_csv(3000).replace("c", "d")}
    dock.drop("payment", "1", files)
    assert verdict(capped, dock) == ["UNREADABLE_FILE", f"b.csv has {COLUMNS}"]


@pytest.mark.parametrize(("more", "cause"), [(0, None), (1, "UNREADABLE_FILE")])
def test_a_currency_column_of_ids_does_not_fill_the_ledger(more, cause, capped, dock):
    dock.change_rules("{code: GBP}", "{column: id}")
    dock.drop("payment", "1", HEADER + "".join(f"{n},1\n" for n in range(TOTALS.most + more)))
    found, detail = verdict(capped, dock)
    assert (found, str(TOTALS) in detail) == (cause, bool(more))


@pytest.mark.parametrize(("more", "cause"), [(0, None), (1, "UNREADABLE_FILE")])
def test_only_so_many_lines_are_skipped(more, cause, capped, dock):
    dock.change_rules("file: {}", "file: {skip_rows: Total}")
    dock.drop("payment", "1", GOOD + "Total,\n" * (SKIPPED_ROWS.most + more), rows=2)
    found, detail = verdict(capped, dock)
    assert (found, str(SKIPPED_ROWS) in detail) == (cause, bool(more))


@pytest.mark.parametrize(("more", "is_refused"), [(0, False), (1, True)])
def test_only_so_many_lines_stand_out_from_the_records(more, is_refused, dock, monkeypatch):
    monkeypatch.setattr(limits, "UNUSUAL_ROWS", limits.Limit(20, "subtotals"))
    dock.drop("payment", "1", "id,amount\n" + "a1,1\nb1,2\nTotal,3\n" * (17 + more))
    assert ("limit of 20 subtotals" in dock.attempt().detail) == is_refused


@pytest.mark.parametrize(("length", "rows"), [(SEARCHED_LINE.most, 2), (5_000_000, 3)])
def test_a_line_too_long_to_search_stays_a_record(length, rows, capped, dock):
    dock.change_rules("file: {}", "file: {skip_rows: ['.*Saldo', Total$]}")
    dock.drop("payment", "1", GOOD + "Total".rjust(length, "x") + ",\n", rows=rows)
    assert verdict(capped, dock) == [None, f"{rows} records verified"]


def sized(manifest, count):
    manifest.write_text(manifest.read_text().ljust(count))


def with_files(manifest, count):
    (file,) = json.loads(manifest.read_text())["files"]
    amend(manifest, files=[file | {"path": f"{n}.csv"} for n in range(count)])


def with_totals(manifest, count):
    amend(manifest, totals=[{"column": "amount", "sum": "322.40"}] * count)


def with_keys(manifest, count):
    amend(manifest, **{f"k{n}": 1 for n in range(count - 9)})


def with_levels(manifest, count):
    manifest.write_text("[" * count + "]" * count)


@pytest.mark.parametrize(
    ("limit", "change", "inside"),
    [
        (MANIFEST_BYTES, sized, "2 records verified"),
        (FILES, with_files, "not in landing yet: 0.csv"),
        (TOTALS, with_totals, "2 records verified"),
        (MANIFEST_VALUES, with_keys, "k0: unknown key"),
        (JSON_DEPTH, with_levels, "expected `key: value` pairs"),
    ],
    ids=["bytes", "files", "totals", "values", "depth"],
)
def test_a_manifest_is_read_up_to_each_limit_and_no_further(limit, change, inside, capped, dock):
    change(dock.drop("payment", "1", GOOD), limit.most + 1)
    cause, detail = verdict(capped, dock)
    assert (cause, detail.endswith(f"has {limit}")) == ("BAD_MANIFEST", True)

    change(dock.drop("payment", "1", GOOD), limit.most)
    ((_, detail),) = capped.sweep(dock).values()
    assert detail.startswith(inside)
