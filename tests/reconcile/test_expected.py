from datetime import date, datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

from lakeweir.project.rules import Expected
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.expected import schedule_of

LONDON = Calendar(ZoneInfo("Europe/London"), frozenset({date(2026, 6, 4)}))
at = datetime.fromisoformat


def schedule(delivered, as_of, *, retired=(), fingerprint=None, **expected):
    manifest = SimpleNamespace(fingerprint=fingerprint)
    deliveries = [SimpleNamespace(as_of=at(f"2026-06-{t}Z"), manifest=manifest) for t in delivered]
    batch = SimpleNamespace(
        as_of=at(f"2026-06-{as_of}Z"),
        of=lambda _: deliveries,
        retirement=lambda accepted: accepted.as_of.day in retired,
    )
    return schedule_of("e", Expected(**{"every": "day"} | expected), batch, LONDON)


def missing(*arguments, **options):
    return [day.day for day in schedule(*arguments, **options).missing]


def test_a_day_is_missing_once_its_grace_has_run_out():
    in_time = schedule(["01T12:00"], "03T04:59", grace_hours=6)
    assert (in_time.missing, in_time.next_deadline) == ((), at("2026-06-03T05:00Z"))
    assert missing(["01T12:00"], "03T05:00", grace_hours=6) == [2]


def test_a_delivery_counts_for_the_local_day_of_its_as_of():
    assert missing(["01T12:00", "02T23:30"], "04T12:00") == [2]


def test_weekends_and_holidays_are_not_business_days():
    assert missing(["02T12:00"], "09T12:00", every="business_day") == [3, 5, 8]


def test_a_retired_delivery_counts_for_no_day():
    assert missing(["01T12:00", "02T12:00"], "03T12:00", retired=[1]) == [1]


def test_since_and_until_bound_the_days():
    assert missing([], "20T12:00", since="2026-06-05", until="2026-06-06") == [5, 6]


def test_synthetic_data_is_expected_only_to_its_last_day():
    assert missing(["01T12:00", "03T12:00"], "20T12:00", fingerprint="g:1") == [2]


def test_with_nothing_to_count_from_the_check_is_not_green():
    assert [result.status for result in schedule([], "20T12:00").check()] == ["NOT_CHECKED"]
