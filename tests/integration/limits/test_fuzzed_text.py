"""CSV and JSON, against Python's own parsers."""

import csv
import gzip
import io
import json
from contextlib import suppress
from unittest.mock import patch

from hypothesis import example, given, strategies as st

from lakeweir.core import limits
from lakeweir.ingest.formats import csv as delimited
from lakeweir.ingest.formats.json import array as json_array
from lakeweir.ingest.json_depth import limit_passed
from lakeweir.ingest.readers import UnreadableError, chunk
from tests.integration.limits.fuzzing import JSON, TEXT, fuzz, mutated, spliced
from tests.unit.ingest.files import read

NAMES = ["id", "amount", "note"]
AS_TEXT = dict.fromkeys(NAMES, "text")
"""Without an amount, no line is taken for a total or a footer."""
HEADER = "id,amount,note\n"
CSV = ["a", "1", "é", "\0", ",", ",", '"', '""', "\n", "\r\n", "\r", "a,1,x\n", ',"b\n"']
ANY_CSV = spliced([*CSV, " ", ";", "\t", "|", "\ufeff", "Total", ' "', HEADER, "id", "#"])
JSON_MARKS = spliced([*'[]{}",:\\ \n1e-.', "null", "\\ud83d", "1e9999999999999999999", "\0"], 3)
BLOCKS = st.integers(15, 60)
CELLS = st.sampled_from([0, delimited._MOST_CELLS])
"""At 0, empty lines are always taken out before Arrow sees them."""


def outcome(*arguments, **options):
    try:
        return read(*arguments, **options)
    except UnreadableError as error:
        return str(error)


def filled(row):
    return {name: text.strip() for name, text in zip(NAMES, row, strict=True) if text.strip()}


@fuzz
@given(
    text=ANY_CSV,
    encoding=st.sampled_from(["utf-8", "cp1252", "utf-16"]),
    options=st.sampled_from(
        [{}, {"header": NAMES}, {"skip_rows": "^Total"}, {"above_header": {"note": r"(\d)"}}]
    ),
)
def test_any_text_is_read_as_csv_or_refused(text, encoding, options):
    found = outcome(text.encode(encoding, "replace"), encoding=encoding, **options)
    assert isinstance(found, str) or all(found.values())


@fuzz
@given(body=spliced(CSV), block=BLOCKS, cells=CELLS)
@example(body="\n\r\na,1,x\r\r\nb\n\n", block=15, cells=0)
@example(body=',"b\n"', block=15, cells=0)
def test_csv_that_is_read_has_every_row_that_the_csv_module_finds(body, block, cells):
    with patch.multiple(delimited, _BLOCK=block, _MOST_CELLS=cells):
        found = outcome(HEADER + body, columns=AS_TEXT)
    if isinstance(found, str):
        assert "opens a quote" in found
        return
    rows = enumerate(csv.reader(io.StringIO(body, newline="")), start=2)
    expected = {number: row for number, row in rows if "".join(row).strip()}
    assert {n for n, record in found.items() if isinstance(record, dict)} <= expected.keys()
    for number, row in expected.items():
        if len(row) == len(NAMES):
            assert found[number] == filled(row)
        elif isinstance(found[number], dict):  # Its sender leaves off an empty last field.
            assert found[number] == filled([*row, ""])
        else:
            assert list(csv.reader(io.StringIO(found[number], newline=""))) == [row]


@fuzz
@given(
    rows=st.lists(st.just([]) | st.lists(TEXT, min_size=3, max_size=3), max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block=st.integers(25, 80),
    cells=CELLS,
)
def test_what_the_csv_module_writes_is_read_back(rows, delimiter, quoting, block, cells):
    csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(
        [NAMES, *rows]
    )
    with patch.multiple(delimited, _BLOCK=block, _MOST_CELLS=cells):
        found = read(text.getvalue(), columns=AS_TEXT)
    assert found == {n: filled(row) for n, row in enumerate(rows, start=2) if row and filled(row)}


@fuzz
@given(content=mutated(gzip.compress(f"{HEADER}a,1,x\nb,2,y\n".encode(), mtime=0)))
def test_damaged_gzip_is_refused_or_gives_the_same_records(content):
    found = outcome(content, "a.csv.gz")
    assert isinstance(found, str) or found == read(f"{HEADER}a,1,x\nb,2,y\n")


@fuzz
@given(data=st.data(), items=st.lists(JSON, max_size=3), block=st.integers(1, 9))
def test_an_array_is_split_exactly_when_json_takes_it(data, items, block):
    text = data.draw(mutated(json.dumps(items), JSON_MARKS))
    expected = found = None
    with suppress(ValueError):
        expected = json.loads(text)
    with suppress(UnreadableError), patch.object(json_array, "_BLOCK", block):
        found = [*map(json.loads, json_array.array_items(io.StringIO(text), ""))]
    assert found == (expected if isinstance(expected, list) else None)


@fuzz
@given(data=st.data(), items=st.lists(JSON, max_size=2), beside=JSON)
def test_an_array_is_taken_only_from_an_object_that_json_takes(data, items, beside):
    text = data.draw(mutated(json.dumps({"a": beside, "data": items, "z": 1}), JSON_MARKS))
    with suppress(UnreadableError):
        found = [*json_array.array_items(io.StringIO(text), "", ["data"])]
        assert [*map(json.loads, found)] in json.loads(text).values()


@fuzz
@given(data=st.data(), values=st.lists(JSON, max_size=4), size=st.integers(1, 200))
def test_each_json_line_is_a_record_or_keeps_its_text(data, values, size):
    body = "\n".join(json.dumps({"id": str(at), "note": v}) for at, v in enumerate(values))
    text = '{"id": "first"}\n' + data.draw(mutated(body, JSON_MARKS))
    with patch.object(chunk, "SIZE_OF_CHUNK", size):
        found = read(text, "a.jsonl")
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    assert found.keys() == lines.keys()
    for number, record in found.items():
        if isinstance(record, str):
            assert record == lines[number]
        elif isinstance(sent := json.loads(lines[number]).get("id"), str):
            assert not sent.strip() or sent.strip() in record.values()


@fuzz
@given(values=st.lists(JSON, min_size=1, max_size=3), name=st.sampled_from(["a.json", "a.jsonl"]))
def test_a_list_in_a_record_is_read_back_as_it_was_written(values, name):
    objects = [json.dumps({"note": [value]}) for value in values]
    text = f"[{','.join(objects)}]" if name == "a.json" else "\n".join(objects)
    assert [json.loads(record["note"])[0] for record in read(text, name).values()] == values


def depth_of(value):
    inside = value.values() if isinstance(value, dict) else value
    return 1 + max(map(depth_of, inside), default=0) if isinstance(value, list | dict) else 0


@fuzz
@given(value=JSON, most=st.integers(0, 3))
def test_depth_is_that_of_the_parsed_value_whatever_its_strings_hold(value, most):
    with patch.object(limits, "JSON_DEPTH", limits.Limit(most, "levels")):
        assert bool(limit_passed(json.dumps(value))) == (depth_of(value) > most)
