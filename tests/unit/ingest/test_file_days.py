"""The day in a file's name."""

import pytest

from lakeweir.ingest.deliver.file_days import time_in_name


@pytest.mark.parametrize(
    ("name", "pattern", "utc"),
    [
        ("2026-06-09.csv", None, "2026-06-08 23:00"),
        ("stock_20260109_001.csv.gz", None, "2026-01-09 00:00"),
        ("40123456_2026.01.09.csv", None, "2026-01-09 00:00"),
        ("stock20260609143000.csv", None, "2026-06-09 13:30"),
        ("stock 2026-06-09T14-30-00Z.csv", None, "2026-06-09 14:30"),
        ("stock-20260609T1430.csv", None, "2026-06-09 13:30"),
        ("Bestand 03.02.2026.csv", "%d.%m.%Y", "2026-02-03 00:00"),
        ("stock_03FEB26.csv", "%d%b%y", "2026-02-03 00:00"),
        ("20260101_to_20260131.csv", "to_%Y%m%d", "2026-01-31 00:00"),
    ],
)
def test_a_name_gives_its_time_in_the_entitys_zone(name, pattern, utc):
    assert f"{time_in_name(name, 'Europe/London', pattern):%Y-%m-%d %H:%M}" == utc


@pytest.mark.parametrize(
    ("name", "pattern", "why"),
    [
        ("stock.csv", None, "no date"),
        ("03-04-2026.csv", None, "no date"),
        ("20261340.csv", None, "no date"),
        ("20260101_to_20260131.csv", None, "several dates"),
        ("2026-06.csv", "%Y-%m", "needs a year, a month and a day"),
        ("2026-06-09.csv", "%Y-%m-%d%q", "needs a year, a month and a day"),
    ],
)
def test_a_day_is_never_guessed(name, pattern, why):
    with pytest.raises(ValueError, match=why):
        time_in_name(name, "UTC", pattern)
