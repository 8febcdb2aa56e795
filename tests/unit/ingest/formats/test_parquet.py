from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pytest

from lakeweir.ingest.formats import parquet as parquet_format
from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import chunks, parquet, read

TEN = datetime.fromisoformat("2026-01-01T10:00:00")
TYPED = {
    "integer": (pa.array([2**64 - 1], pa.uint64()), "18446744073709551615"),
    "decimal": (pa.array([Decimal("883406386745030.30")]), "883406386745030.30"),
    "tiny decimal": (pa.array([Decimal("0.00000001")]), "0.00000001"),
    "double": (pa.array([2.55]), "2.55"),
    "big double": (pa.array([1e21]), "1000000000000000000000"),
    "float": (pa.array([2.55], pa.float32()), "2.55"),
    "not a number": (pa.array([float("nan")]), "nan"),
    "boolean": (pa.array([False]), "false"),
    "date": (pa.array([date(2026, 6, 9)]), "2026-06-09"),
    "local time": (pa.array([TEN], pa.timestamp("ms")), "2026-01-01 10:00:00.000"),
    "instant": (pa.array([TEN], pa.timestamp("ms", "Asia/Tokyo")), "2026-01-01 10:00:00.000Z"),
    "category": (pa.array([" NO "]).dictionary_encode(), "NO"),
    "large text": (pa.array(["007"], pa.large_string()), "007"),
    "uuid": (pa.array([UUID(int=1).bytes], pa.uuid()), str(UUID(int=1))),
    "list": (pa.array([[Decimal("1.10")]]), '["1.10"]'),
    "null": (pa.nulls(1), None),
}


def values(column, **options):
    return [
        r.get("amount") for r in read(parquet({"amount": column}), "a.parquet", **options).values()
    ]


@pytest.mark.parametrize(("column", "text"), TYPED.values(), ids=TYPED)
def test_a_typed_value_becomes_text_that_loses_nothing(column, text):
    assert values(column) == [text]


def test_numbers_take_the_declared_decimal_mark():
    assert values([1.234, None], decimal_mark=",") == ["1,234", None]


def test_bytes_are_text_where_they_can_be_whatever_stands_beside_them():
    assert values([b"abc", b"\xff\x00", None]) == ["abc", "ff00", None]


def test_sparks_far_future_time_does_not_wrap_round():
    far = pa.array([datetime.fromisoformat("9999-12-31")])
    content = parquet({"id": far}, use_deprecated_int96_timestamps=True)
    assert read(content, "a.parquet") == {1: {"id": "9999-12-31 00:00:00.000000"}}


def test_structs_are_flattened_and_rows_numbered_across_batches(monkeypatch):
    monkeypatch.setattr(parquet_format, "ROWS_PER_CHUNK", 2)
    content = parquet({"Data": [{"fee": {"net": 1}}, None, {"fee": {"net": 3}}]})
    assert read(content, "a.parquet") == {1: {"data_fee_net": "1"}, 2: {}, 3: {"data_fee_net": "3"}}


def test_a_file_without_rows_still_has_its_columns():
    (chunk,) = chunks(parquet({"ID": pa.array([], pa.int8())}), "a.parquet")
    assert chunk.columns == ("id",)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"", id="empty"),
        pytest.param(parquet({"id": ["a"]})[:-4], id="cut"),
        pytest.param(parquet({"id": pa.array([b"a\xe9a"]).view(pa.string())}), id="not UTF-8"),
        pytest.param(
            parquet({"id": pa.array([[2**62]], pa.list_(pa.timestamp("ms")))}), id="beyond time"
        ),
    ],
)
def test_an_unreadable_file_says_so(content):
    with pytest.raises(UnreadableError, match="is not a Parquet file that can be read"):
        read(content, "a.parquet")
