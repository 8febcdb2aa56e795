import io
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.csv
import pytest

from lakeweir.generate.csv_bytes import csv_bytes

SECONDS = [1_780_040_883, None, 0, -1]
TEXTS = ['a "b", c', None, "", "é\nf"]
TABLE = pa.table(
    {
        "utc": pa.array(SECONDS, pa.timestamp("s", "UTC")),
        "finer": pa.array(SECONDS, pa.timestamp("ms", "UTC")),
        "local": pa.array(SECONDS, pa.timestamp("s", "Europe/London")),
        "naive": pa.array(SECONDS, pa.timestamp("s")),
        'a "text"': TEXTS,
        "large": pa.array(TEXTS, pa.large_string()),
        "labels": pa.array(TEXTS).dictionary_encode(),
        "money": [Decimal("1.50"), None, Decimal("-0.05"), Decimal(0)],
        "whole": SECONDS,
        "real": [0.1, None, 1e30, -2.0],
        "flag": [True, None, False, True],
        "day": [date(2026, 6, 1), None, date(1969, 1, 1), date(2026, 12, 31)],
        "nothing": pa.nulls(4),
    }
)


@pytest.mark.parametrize(
    "rows",
    [TABLE, TABLE[:0], TABLE.select(["utc"]), pa.concat_tables([TABLE[1:], TABLE[:0], TABLE])],
    ids=["every type", "no rows", "one column", "in parts"],
)
def test_the_bytes_are_those_that_pyarrow_writes(rows):
    expected = io.BytesIO()
    pa.csv.write_csv(rows, expected)
    assert csv_bytes(rows).to_pybytes() == expected.getvalue()
