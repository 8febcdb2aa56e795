from datetime import date, datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

from lakeweir.ingest.ledger.batch import Batch
from lakeweir.project.rules.entities import Expected
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.layers.expected import schedule_of

LONDON = Calendar(ZoneInfo("Europe/London"), frozenset({date(2026, 6, 4)}))
at = datetime.fromisoformat
BOTH = ["online-*", "retail-*"]


def sent(delivery, time=None, supersedes=None, fingerprint=None, sender=None):
    manifest = SimpleNamespace(fingerprint=fingerprint, supersedes=supersedes)
    as_of = time and at(f"2026-06-{time}Z")
    names = {"entity": "e", "delivery": delivery, "attempt": SimpleNamespace(sender=sender)}
    return SimpleNamespace(**names, as_of=as_of, manifest=manifest)


def daily(sender, *days, **fields):
    return [sent(f"{sender}-{day}", f"{day:02}T12:00", **fields) for day in days]


def schedule(delivered, as_of, *, retired=(), fingerprint=None, **expected):
    """A time alone stands for a delivery with that time as its id."""
    deliveries = [sent(d, d, None, fingerprint) if isinstance(d, str) else d for d in delivered]
    decisions = [
        SimpleNamespace(entity="e", delivery=delivery, action="retire", decided_by="a test")
        for delivery in retired
    ]
    batch = Batch(at(f"2026-06-{as_of}Z"), deliveries, decisions)
    return schedule_of("e", Expected(**{"every": "day"} | expected), batch, LONDON)


def verdict(*arguments, **options):
    (result,) = schedule(*arguments, **options).check()
    return result.status, result.detail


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
    assert missing(daily("a", 1, 2, 3), "04T12:00", retired=["a-2"]) == [2]


def test_a_wrongly_dated_delivery_no_longer_starts_the_count_once_it_is_retired():
    assert missing(daily("a", 1, 5), "06T12:00") == [2, 3, 4]
    assert missing(daily("a", 1, 5), "06T12:00", retired=["a-1"]) == []
    assert missing(daily("a", 4, 5), "06T12:00", retired=["a-4"], since="2026-06-04") == [4]
    assert verdict(daily("a", 1), "06T12:00", retired=["a-1"])[0] == "NOT_CHECKED"


def test_a_correction_counts_for_the_day_and_sender_of_what_it_supersedes():
    delivered = [*daily("online", 1, 2), *daily("retail", 1, 2)]
    delivered += [sent("fix", supersedes="retail-2"), sent("again", supersedes="fix")]
    assert missing(delivered, "03T12:00") == missing(delivered, "03T12:00", senders=BOTH) == []
    assert missing(delivered, "03T12:00", senders=BOTH, retired=["again"]) == [2]


def test_a_correction_with_its_own_as_of_counts_for_that_day():
    assert missing([*daily("a", 1, 2), sent("fix", "03T12:00", "a-2")], "04T12:00") == [2]


def test_a_correction_of_what_never_came_has_no_day():
    assert missing([*daily("a", 1), sent("fix", supersedes="a-2")], "03T12:00") == [2]


def test_one_senders_delivery_does_not_hide_anothers_missing_one():
    delivered = [*daily("online", 1, 2, 3), *daily("retail", 1, 3), *daily("stranger", 2)]
    gap = "nothing from retail-* for 2026-06-02"
    assert verdict(delivered, "04T12:00", senders=BOTH) == ("FAIL", gap)


def test_each_sender_counts_from_its_own_first_delivery():
    assert missing([*daily("online", 1, 2, 3), *daily("retail", 3)], "04T12:00", senders=BOTH) == []


def test_a_sender_that_never_delivered_is_not_green():
    status, why = verdict(daily("online", 1), "02T12:00", senders=BOTH)
    assert status == "NOT_CHECKED"
    assert "no delivery from retail-*" in why


def test_synthetic_senders_share_their_last_day():
    delivered = daily("online", 1, 2, fingerprint="o:1") + daily("retail", 1, fingerprint="r:1")
    assert missing(delivered, "20T12:00", senders=BOTH) == [2]


def test_since_and_until_bound_the_days():
    assert missing([], "20T12:00", since="2026-06-05", until="2026-06-06") == [5, 6]


def test_synthetic_data_is_expected_only_to_its_last_day():
    assert missing(["01T12:00", "03T12:00"], "20T12:00", fingerprint="g:1") == [2]


def test_with_nothing_to_count_from_the_check_is_not_green():
    assert [result.status for result in schedule([], "20T12:00").check()] == ["NOT_CHECKED"]
