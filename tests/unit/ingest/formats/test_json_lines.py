import gzip

import pytest

from lakeweir.ingest.formats import json as json_lines
from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import read


def test_late_fractions_and_big_numbers_keep_their_digits():
    amounts = ["7"] * 30_000 + ["1.5", "883406386745030.3", "12345678901234567890123"]
    text = "".join(f'{{"amount": {amount}}}\n' for amount in amounts)
    assert [record["amount"] for record in read(text, "a.jsonl").values()] == amounts


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("1.50", "1.50"),
        ("1e3", "1000"),
        ("-2.5E-3", "-0.0025"),
        ("1e999999", "1E+999999"),
        ("NaN", "NaN"),
        ("true", "true"),
        ("null", None),
        ('" "', None),
        ('"007"', "007"),
        ('"one\u2028line"', "one\u2028line"),
        ('"\\ud83d\\ude00"', "😀"),
        ('[1.10, {"é": null}]', '[1.10,{"é":null}]'),
    ],
)
def test_a_value_becomes_text_that_loses_nothing(written, text):
    assert read(f'{{"amount": {written}}}', "a.jsonl")[1].get("amount") == text


def test_only_numbers_take_the_declared_decimal_mark():
    found = read('{"amount": 1.234, "note": "1.234"}', "a.jsonl", decimal_mark=",")
    assert found == {1: {"amount": "1,234", "note": "1.234"}}


def test_nested_keys_are_joined_and_a_repeated_key_keeps_both_values():
    found = read('{"id": 1, "id": 2, "Data": {"fee": {"net": 3}}}', "a.ndjson")
    assert found == {1: {"id": "1", "id#2": "2", "data_fee_net": "3"}}


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_records_are_numbered_by_line(line_break):
    text = line_break.join(['\ufeff{"id": "a"}', " ", '{"id": "b"}', "{}", ""])
    found = read(gzip.compress(text.encode()), "a.jsonl.gz")
    assert found == {1: {"id": "a"}, 3: {"id": "b"}, 4: {}}


@pytest.mark.parametrize(
    "line",
    ['{"id": "cut', '{"id": 1} {"id": 2}', "[1]", "7", '{"id": "\\ud83d"}', '{"a":' * 9999],
    ids=["cut", "two", "list", "number", "half a character", "bottomless"],
)
def test_a_line_that_is_not_one_object_keeps_its_raw_text(line):
    assert read(f'{{"id": "a"}}\n{line}\n', "a.jsonl") == {1: {"id": "a"}, 2: line}


def test_one_json_object_is_refused():
    with pytest.raises(UnreadableError, match=r"name its array of records in file\.records"):
        read('{\n  "data": [{"id": "a"}]\n}', "a.json")


@pytest.mark.parametrize("text", ['// June\n[\n{"id": "a"},\n]', "no data", "[[1, 2]]"])
def test_a_file_without_any_object_is_refused(text):
    with pytest.raises(UnreadableError, match="holds no JSON object: record 1 starts with"):
        read(text, "a.json")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_json_in_another_encoding_names_the_option(encoding):
    with pytest.raises(UnreadableError, match=r"set file\.encoding"):
        read('{"id": "a", "note": "€"}'.encode(encoding), "a.jsonl")


def test_a_key_that_appears_late_lands_and_is_totalled(dock, monkeypatch):
    monkeypatch.setattr(json_lines, "ROWS_PER_CHUNK", 2)
    text = '{"id": "a"}\n{"id": "b"}\n{"id": "c", "amount": 1.5}\n{"id": "d"}\n'
    dock.drop("payment", "1", {"a.jsonl": text}, rows=4, totals=[{"column": "amount", "sum": 1.5}])
    dock.sweep()
    assert dock.bronze("id", "amount") == [("a", None), ("b", None), ("c", "1.5"), ("d", None)]
