import io
import json
from unittest.mock import patch

import pytest
from hypothesis import given, strategies as st

from lakeweir.ingest.formats.json import array as json_array
from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import read

VALUES = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False) | st.text('a"\\,[]{} é', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=5,
)


def test_an_array_gives_a_record_for_each_item_and_numbers_keep_their_digits():
    text = (
        '\ufeff\r\n [\r\n {"id": "a",\r\n  "data": {"amount": 883406386745030.30}},\r\n 7, {} ]\n'
    )
    assert read(text, "a.json") == {
        1: {"id": "a", "data_amount": "883406386745030.30"},
        2: "7",
        3: {},
    }


@pytest.mark.parametrize("text", ["[]", "[\n ]\n", ""])
def test_an_empty_array_has_no_records(text):
    assert read(text, "a.json") == {}


@given(items=st.lists(VALUES, max_size=5), block=st.integers(1, 9), indent=st.none() | st.just(1))
def test_items_are_those_that_were_written_wherever_a_block_ends(items, block, indent):
    text = io.StringIO(json.dumps(items, indent=indent))
    with patch.object(json_array, "_BLOCK", block):
        assert [json.loads(item) for item in json_array.array_items(text, text.read(1))] == items


def test_an_array_is_read_no_further_than_the_item_in_hand(monkeypatch):
    monkeypatch.setattr(json_array, "_BLOCK", 100)
    text = io.StringIO(json.dumps([{"id": 1}] * 1000))
    assert next(json_array.array_items(text, text.read(1))) == '{"id": 1}'
    assert text.tell() == 101


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('[{"id": "a"}, {"id": "b', "at item 2, Unterminated string"),
        ('[{"id": "a"}', "at item 1, expected `,` or `]`"),
        ('[{"id": "a"} {"id": "b"}]', "at item 1, expected `,` or `]`"),
        ('[{"id": "a"},]', "at item 2, Expecting value"),
        ('[{"id": "a"}]\n[{"id": "b"}]', "has more after the end"),
        ("[" * 100_000, "limit of 100 levels of JSON, at item 1"),
    ],
    ids=["cut in an item", "cut after one", "no comma", "last comma", "two arrays", "bottomless"],
)
def test_a_broken_array_is_refused_and_its_item_named(text, why):
    with pytest.raises(UnreadableError, match=why):
        read(text, "a.json")


@pytest.mark.parametrize("indent", [None, 1])
def test_an_array_inside_an_object_is_found_by_its_path(indent):
    result = {"n": 2, "Line Items": [{"id": "a"}, {"id": "b"}], "next": None}
    text = json.dumps({"errors": [{"id": "x"}], "result": result, "more": False}, indent=indent)
    assert read(text, "a.json", records="result.line_items") == {1: {"id": "a"}, 2: {"id": "b"}}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('{"error": "expired"}', "has 0 keys called data"),
        ('{"data": [], "data": [{}]}', "has 2 keys called data"),
        ('{"data": {"id": "a"}}', "has no array where file.records says"),
        ('{"data": [{"id": "a"}], "more": fal', "at item 2, Expecting value"),
        ('{"data": [{"id": "a"}]', "expected `,` or `}`"),
        ('{"data": []}\n{"data": [{}]}', "has more after the end of its JSON object"),
    ],
)
def test_an_object_without_exactly_that_array_is_refused(text, why):
    with pytest.raises(UnreadableError, match=why):
        read(text, "a.json", records="data")
