"""`weir deliver` and `weir delivery`."""

import pytest

from lakeweir.ingest.ledger.decisions import DeliveryDecision
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER


def deliver(dock, *arguments, entity="payment", text=GOOD, name="june.csv"):
    return dock.weir("deliver", entity, dock.write(f"inbox/{name}", text), *arguments)


def test_deliver_copies_a_file_with_a_manifest_that_intake_accepts(dock):
    said = deliver(dock, "--id", "june", text="Payments\n\n" + GOOD)
    assert said.out.startswith("Delivered 2 records of payment as june.")
    assert dock.verdicts() == {"june": ACCEPTED}
    assert (dock.root / "inbox/june.csv").exists()


def test_the_default_id_follows_content_as_of_and_supersedes_but_not_the_name(dock):
    def delivery(*arguments, **options):
        return deliver(dock, "--json", *arguments, **options).json["delivery"]

    assert delivery() == delivery(name="renamed.csv")
    assert delivery("--as-of", "2026-06-09") == delivery("--as-of", "2026-06-09T02:00+02:00")
    others = [
        delivery(text=OTHER),
        delivery("--as-of", "2026-06-09"),
        delivery("--supersedes", "x"),
    ]
    assert len({delivery(), *others}) == 4


def test_other_content_under_one_id_overwrites_nothing_in_landing(dock):
    deliver(dock, "--id", "1")
    deliver(dock, "--id", "1", text=OTHER)
    assert sorted(attempt.status for attempt in dock.sweep().attempts) == ["accepted", "rejected"]


def test_files_of_one_name_from_two_folders_both_land(dock):
    deliver(dock, dock.write("elsewhere/JUNE.csv", OTHER))
    dock.sweep()
    assert dock.bronze("id") == ["a", "b", "c"]


def test_superseding_an_unknown_id_is_pointed_out(dock):
    assert "No run has seen a delivery typo" in deliver(dock, "--supersedes", "typo").out


@pytest.mark.parametrize(
    ("arguments", "options", "status", "message"),
    [
        ([], {"entity": "paymnet"}, 2, "did you mean 'payment'?"),
        ([], {"entity": "stock"}, 2, "say when it was taken, with --as-of"),
        (["--as-of", "June"], {}, 2, "--as-of: expected a time"),
        (["--id", ""], {}, 2, "delivery: "),
        (["--id", "1", "--supersedes", "1"], {}, 2, "cannot supersede itself"),
        (["absent.csv"], {}, 2, "Not a file: absent.csv"),
        (["inbox/june.csv"], {}, 2, "is named twice"),
        ([], {"name": "a.manifest.json", "text": "{}"}, 2, "is a manifest"),
        ([], {"text": b"id,amount\n\xe9,1\n"}, 1, "set file.encoding"),
    ],
)
def test_deliver_says_what_is_wrong_and_delivers_nothing(
    dock, monkeypatch, arguments, options, status, message
):
    monkeypatch.chdir(dock.root)
    said = deliver(dock, *arguments, **options)
    assert (said.status, dock.in_landing()) == (status, [])
    assert message in said.err


@pytest.fixture
def swept(dock):
    dock.drop("payment", "good", GOOD)
    dock.drop("payment", "bad", GOOD, rows=9)
    dock.drop("stock", "good", OTHER, as_of="2026-06-09")
    dock.sweep()
    return dock


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], {("payment", "good", 2), ("payment", "bad", None), ("stock", "good", 1)}),
        (["--entity", "stock"], {("stock", "good", 1)}),
        (["--status", "Rejected"], {("payment", "bad", None)}),
    ],
)
def test_list_gives_the_deliveries_asked_for(swept, arguments, expected):
    listed = swept.weir("delivery", "list", "--json", *arguments).json
    assert {(each["entity"], each["delivery"], each["rows"]) for each in listed} == expected
    assert len(swept.weir("delivery", "list", *arguments).out.splitlines()) == len(expected) + 1


def test_show_tells_a_deliverys_whole_story(swept):
    swept.drop("payment", "good", GOOD)
    swept.sweep()
    swept.retire("payment", "good")
    shown = swept.weir("delivery", "show", "payment", "good").out
    for part in ("retired by ada", "322.40  GBP", ".weir/lake/archive/", "RESEND", "ada: why not"):
        assert part in shown
    story = swept.weir("delivery", "show", "good", "--entity", "payment", "--json").json
    assert story["accepted"]["reading"]["totals"][0]["sum"] == "322.40"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "good"], "payment and stock each have a delivery 'good'"),
        (["show", "badd"], "did you mean 'bad'?"),
        (["list", "--status", "rejcted"], "did you mean 'rejected'?"),
        (["retire", "stock", "bad", "--reason", "x"], "No delivery 'bad' of stock"),
        (["retire", "bad", "--reason", " "], "--reason is empty"),
    ],
)
def test_a_command_that_names_no_one_delivery_is_refused(swept, arguments, message):
    said = swept.weir("delivery", *arguments)
    assert said.status == 2
    assert message in said.err


def test_a_dry_run_records_nothing(swept):
    said = swept.weir("delivery", "retire", "bad", "--reason", "x", "--by", "ada", "--dry-run")
    assert said.out == "Not recorded: retire the rejected payment bad.\n"
    assert (DeliveryDecision.read_all(swept.lake), swept.open_ids()) == ([], ["bad"])


def test_retire_sets_aside_a_conflict_first_and_then_retires_once(swept):
    swept.drop("payment", "good", OTHER)
    swept.sweep()
    for action in ("set_aside", "retire"):
        swept.retire("payment", "good")
        assert DeliveryDecision.read_all(swept.lake)[-1].action == action
    said = swept.weir("delivery", "retire", "payment", "good", "--reason", "x", "--by", "ada")
    assert "is retired already" in said.err
