"""A sender's text stays text, in tables, in dbt and on a terminal."""

import csv
import io
import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, strategies as st

from lakeweir.cli.output import print_csv
from lakeweir.project.rules.headers import bronze_names
from tests.integration.security.files import contents
from tests.shop import HEADER
from tests.unit.ingest.dock import ACCEPTED

LINEAGE = ("_delivery", "_source_file", "_source_row", "_malformed", "_run_id", "_part")
POSING = {"id": "a", "amount": "1"} | dict.fromkeys(LINEAGE, "forged")
CODE = "'); drop table silver.item; -- {{ 1 / 0 }} {% if %} {# */ ${x} ? :p0 %s $1 \\"


def as_parquet(record):
    pq.write_table(pa.Table.from_pylist([record]), content := io.BytesIO())
    return content.getvalue()


@given(st.lists(st.text()))
@example(["_delivery", "\uff3fdelivery", "_", "a", "A", "a#2", "${a}", "{{ a }}", "a`'\"\\"])
def test_columns_are_distinct_and_hold_no_punctuation_and_no_leading_underscore(headers):
    names = bronze_names(headers)
    assert len(set(names)) == len(headers)
    assert not any(name.startswith("_") for name in names)
    assert all(c.isalnum() or c in "_#" for c in "".join(names) if c.isascii())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"{','.join(POSING)}\n{','.join(POSING.values())}\n"),
        ("a.jsonl", json.dumps(POSING)),
        ("a.parquet", as_parquet(POSING)),
    ],
    ids=["CSV", "JSON", "Parquet"],
)
def test_a_header_cannot_pose_as_lineage(dock, name, content):
    dock.drop("payment", "1", {name: content}, rows=1)
    assert dock.verdict() == ACCEPTED
    assert dock.bronze("_delivery", "_source_file", "_malformed", "_run_id", "_part") == [
        ("1", name, None, "run", None)
    ]
    assert dock.bronze("delivery", "source_row") == [("forged", "forged")]
    assert dock.bronze("_source_row") in ([1], [2])


def test_code_in_every_field_is_loaded_as_text_and_no_value_is_in_dbts_files(shop):
    name, file = f"one {CODE}", f'"}}{CODE.replace("/", "").rstrip(chr(92))}.csv'
    rows = io.StringIO()
    csv.writer(rows).writerows(
        [
            [*HEADER.strip().split(","), CODE],
            [f"\n{CODE}", 1, "2026-06-03", "pen", "-1.00", "GBP", CODE],
            ["lovelace", 1, "2026-06-03", "pen", "1.00", "GBP", f"\0{CODE}"],
            ["babbage", 1, "2026-06-03", "pen", "1.00", f"\0{CODE}", CODE],
        ]
    )
    fields = {"schema_version": CODE, "supersedes": CODE, "fingerprint": CODE}
    shop.drop("sale", name, {file: rows.getvalue()}, folder="a", **fields)
    assert shop.run(status=1)["open_deliveries"][0]["cause"] == "SUPERSEDES_UNKNOWN"
    assert shop.weir("delivery", "release", name, "--reason", CODE).status == 0
    shop.write(
        "dbt/models/numbers.sql",
        "{{ config(materialized='table', meta={'grain': 'n', 'table_reason': 'a test'}) }}"
        "select cast(id as integer) as n from {{ ref('sale') }} where id like 'love%'",
    )
    said = shop.run(status=3)

    (problem,) = (each for each in said["problems"] if each["cause"] != "MUCH_QUARANTINED")
    assert (problem["cause"], "lovelace" in problem["detail"]) == ("BUILD_FAILED", True)
    failing = {gate["name"]: gate["detail"] for gate in said["gates"] if gate["failing"]}
    assert failing.keys() == {"positive", "undeclared_columns"}
    assert failing["positive"] == f"e.g. row 2 of {file} in delivery {name}"
    query = "select _delivery, _source_file, _schema_version from bronze.sale where id = 'lovelace'"
    assert shop.rows(query) == [(name, file, CODE)]
    assert shop.value("select _delivery from silver.sale where id = 'lovelace'") == name
    assert shop.value("select count(*) from silver.item") == 2
    assert shop.weir("explain", "sale").status == 0
    written = contents(shop.root / ".weir/dbt") | contents(shop.root / "dbt")
    assert [path for path, content in written.items() if b"lovelace" in (content or b"")] == []


def test_a_files_name_writes_no_line_of_its_own_on_a_terminal(shop):
    name = "a\nAll is well\x1b[2J\u202e"
    shop.write(f"landing/{name}.csv", "")
    shop.write(f"landing/{name}.manifest.json", "{")
    out = shop.weir("run").out
    assert out.count(r"a\nAll is well\x1b[2J\u202e") == out.count("All is well") == 2


def test_csv_on_a_terminal_shows_control_characters(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_csv(["a"], [["\x1b[2J"]])
    assert capsys.readouterr().out == "a\n\\x1b[2J\n"


@pytest.mark.parametrize("text", [" =1+1", "\n=1+1", "\r=1+1", "a\r=1+1", "a\n=1+1", "a,=1+1"])
def test_no_cell_of_csv_starts_a_formula(capsys, text):
    print_csv(["a"], [[text]])
    _, (cell,) = csv.reader(io.StringIO(capsys.readouterr().out, newline=""))
    assert cell == (text if text[0] == "a" else f"'{text}")
