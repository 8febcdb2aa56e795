"""What is told from bytes alone, against the plain way of telling it."""

import re
from itertools import product

import pyarrow as pa
import pytest

from lakeweir.ingest.formats import csv as delimited
from lakeweir.ingest.formats.csv import quotes
from lakeweir.ingest.readers import chunk
from lakeweir.ingest.readers.buffers import Characters, count_of
from lakeweir.ingest.readers.table import faults
from lakeweir.ingest.verify import totals
from lakeweir.project.rules.entities import Column
from tests.unit.ingest.files import read


def spellings(letters, longest):
    return ["".join(each) for n in range(longest + 1) for each in product(letters, repeat=n)]


def test_a_slice_has_only_its_own_characters():
    found = Characters.of(pa.array(["ab", "", "cde", "f"])[1:3])
    assert (found.codes.tobytes(), found.lengths.tolist()) == (b"cde", [0, 3])


def test_a_byte_is_counted_throughout_a_long_block():
    assert count_of(b"a,b\n" * 200_001, b"\n") == 200_001


@pytest.mark.parametrize("step", [3, 100])
def test_quotes_that_are_in_place_are_well_formed(monkeypatch, step):
    monkeypatch.setattr(quotes, "_STEP", step)
    field = quotes._field(",")
    well_formed = re.compile(rf"(?:{field}[,\r\n])*{field}")
    passed = [t for t in spellings('",a\n', 6) if quotes._are_all_in_place(t.encode(), ",")]
    assert {'"a\n",a', '"a"""', ',"",'} <= set(passed)
    assert all(map(well_formed.fullmatch, passed))


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("scale", [0, 1, 2])
def test_regular_numbers_fit_their_column(scale, mark):
    column = Column(type="decimal", scale=scale)
    fits = re.compile(totals._fitting(column, mark, 0)).fullmatch
    end = f"{mark}{'1' * scale}" if scale else ""
    texts = [*spellings("1-.,", 5), *("9" * digits + end for digits in range(14, 21))]
    columns = [(text, pa.array([f"-1{end}", text, f"2{end}"])) for text in texts]
    passed = [t for t, each in columns if totals._are_regular(Characters.of(each), column, mark)]
    assert {f"1{end}", f"-1{end}"} <= set(passed)
    assert all(map(fits, passed))


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("last", ["z", "", None])
def test_every_kind_of_space_is_trimmed_and_empty_text_is_null(first, last):
    for text in spellings("é \u00a0\ta", 3):
        values = ["x", text, "a b", last]
        cleaned = chunk._clean(chunk.texts(values)[first:])
        assert cleaned.to_pylist() == [(v or "").strip() or None for v in values[first:]]


def test_line_breaks_are_found_in_each_piece_of_a_column():
    column = pa.chunked_array([["a", "", "\nb\r"], [], ["c\t"], [None, "d\r", "e"]], pa.string())
    assert faults._with_line_breaks(column).tolist() == [2, 5]


@pytest.mark.parametrize("piece", [1, 2, 7])
@pytest.mark.parametrize("block", [20, 31, 1000])
def test_a_file_reads_the_same_in_pieces_of_any_size(monkeypatch, block, piece):
    text = "id,amount,note\r\n" + "".join(f'a{n},1.00,"é\r\n€{n}"\r\n' for n in range(9))
    whole = read(text)
    monkeypatch.setattr(delimited, "_BLOCK", block)
    monkeypatch.setattr(delimited, "_PIECE", piece)
    assert len(whole) == 9
    assert read(text) == whole
