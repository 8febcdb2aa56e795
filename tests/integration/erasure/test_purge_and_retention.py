"""`weir delivery purge`, and `retention` in the rules."""

from datetime import UTC, date, datetime

import pytest

from lakeweir.project.rules.retention import Retention
from tests.integration.erasure.store import ADA, INVOICES, figures
from tests.integration.erasure.traces import traces
from tests.lakehouse import weir

SECRET = "Hush-7731-zq"
LEAKY = "invoice_no,customer_id,clerk_id,day,ship_to,total,secret\n" + (
    f"INV-8,C-2,1,2026-01-09,,0,{SECRET}\n"
)
WHY = "--reason", "sent by mistake"


def test_a_superseded_delivery_is_destroyed_and_its_correction_stands(store):
    store.drop("invoice", "leaky", LEAKY)
    store.run()
    store.ok("close", "2026-01", "--with-open-items", *WHY)
    assert "is in use" in store.weir("delivery", "purge", "leaky", *WHY).err
    store.drop("invoice", "clean", LEAKY.replace(SECRET, ""), supersedes="leaky")
    store.run()
    silver = store.contents("silver")
    assert store.ok("delivery", "purge", "leaky", *WHY, "--dry-run")["closes"] == ["2026-01-v1"]
    assert traces(store.root, SECRET)

    store.ok("delivery", "purge", "invoice", "leaky", *WHY)
    assert (traces(store.root, SECRET), store.contents("silver")) == ([], silver)
    store.drop("invoice", "leaky", LEAKY)
    store.run("--full-refresh")
    assert (traces(store.root, SECRET), store.contents("silver")) == ([], silver)
    assert [store.weir(command).status for command in ("verify", "reconcile", "report")] == [0] * 3
    assert "its files and 1 records are gone" in store.weir("delivery", "show", "leaky").out
    assert "has been purged" in store.weir("verify", "--period", "2026-01").out
    assert "Nothing is left" in store.weir("delivery", "purge", "leaky", *WHY).err


def test_a_purged_correction_still_replaces_what_it_did_and_cannot_come_back(store, tmp_path):
    store.drop("invoice", "fix", INVOICES.replace("1 Larch Row", SECRET), supersedes="january")
    store.run()
    store.ok("backup", tmp_path / "backup")
    retired = store.ok("delivery", "retire", "fix", *WHY)
    store.ok("delivery", "purge", "fix", *WHY)
    assert traces(store.root, SECRET) == []
    assert store.value("select count(*) from silver.invoice") == 0
    assert "has been purged" in store.weir("decision", "undo", retired["id"], *WHY).err
    restored = weir("restore", tmp_path / "backup", tmp_path / "restored")
    assert (restored.status, traces(tmp_path / "restored", SECRET)) == (0, [])
    assert "Added 1 later erasure or purge" in restored.out


@pytest.mark.parametrize("is_retired", [False, True])
def test_a_refused_delivery_is_destroyed_with_what_was_said_of_it(store, is_retired):
    store.drop("invoice", "odd", f"{SECRET},b\n1,2\n")
    store.run(status=1)
    assert any("attempts/" in name for name in traces(store.root, "hush_7731_zq"))
    if is_retired:
        store.ok("delivery", "retire", "odd", *WHY)
    store.ok("delivery", "purge", "odd", *WHY)
    assert traces(store.root, SECRET, "hush_7731_zq") == []
    assert [store.weir(command).status for command in ("status", "verify")] == [0, 0]


def test_personal_columns_expire_by_their_rows_date_and_ids_that_join_stay(store, monkeypatch):
    def run_on(*day):
        monkeypatch.setattr("lakeweir.app.session.local.now", lambda: datetime(*day, tzinfo=UTC))
        store.run()
        return [s[:6] for (s,) in store.rows("select ship_to from silver.invoice order by day")]

    store.ok("close", "2026-01", "--with-open-items", *WHY)
    before = figures(store)
    store.edit("rules/rules.yml", "  clerk:", "    retention: 3650 days\n  clerk:")
    assert run_on(2036, 1, 3) == ["9 Wyve", "9 Wyve", "1 Larc"]
    assert run_on(2036, 1, 5) == ["erased", "erased", "1 Larc"]
    store.drop("invoice", "again", INVOICES)
    assert run_on(2036, 1, 5, 1) == ["erased", "erased", "1 Larc"]
    assert traces(store.root, "Wyvernhatch") == []
    monkeypatch.setattr("lakeweir.app.session.local.now", lambda: datetime(2037, 1, 1, tzinfo=UTC))
    assert "ship_to, in 2 of the rows of invoice" in store.weir("run", "--dry-run").out
    assert all(traces(store.root, value) for value in (ADA[0], "Quillfeather"))
    store.ok("delivery", "retire", "again", *WHY)
    run_on(2036, 1, 5, 2)
    business = [
        [check for check in each if check[0] == "business"] for each in (before, figures(store))
    ]
    assert business[0] == business[1]
    assert store.ok("verify", "--period", "2026-01")["ok"]


@pytest.mark.parametrize(
    ("after", "first_kept", "next_change"),
    [
        ("30 days", "2026-03-01", "2026-04-01"),
        ("1 Month", "2026-02-01", "2026-04-01"),
        ("7y", "2019-03-01", "2026-04-01"),
        ("9999 years", "0002-01-01", "2026-04-01"),
    ],
)
def test_nothing_expires_early(after, first_kept, next_change):
    retention, today = Retention(after=after), date(2026, 3, 31)
    assert str(retention.first_day_kept(today)) == first_kept
    assert str(retention.next_change(today)) == next_change


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("6m", "such as 90 days"),
        ("0 days", "such as 90 days"),
        ("{after: 1y, since: total}", "date"),
    ],
)
def test_a_retention_that_could_be_misread_is_refused(store, rule, message):
    store.edit("rules/rules.yml", "  clerk:", f"    retention: {rule}\n  clerk:")
    assert message in store.weir("check").err


def test_a_retention_that_would_erase_nothing_is_refused(store):
    store.edit("rules/rules.yml", "  clerk:", "    retention: 1y\n  clerk:")
    (store.root / "catalog/shop.yml").unlink()
    assert "would erase nothing" in store.weir("check").err
