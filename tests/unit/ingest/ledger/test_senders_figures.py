"""Each delivery says whether the sender's own figures vouch for it, or only our count."""

import hashlib

import pytest

from lakeweir.ingest.deliver.files import DeliveryRequest, deliver
from lakeweir.ingest.ledger.verification import Verification, verified_against
from lakeweir.project.load import load_project
from lakeweir.reconcile.layers.source_to_file import check_accepted
from tests.unit.ingest.dock import GOOD, OTHER

TOTALLED = f"{GOOD}Total,322.40\n"


def send(dock, *texts):
    files = [dock.write(f"inbox/{at}.csv", text) for at, text in enumerate(texts)]
    return dock.weir("deliver", "payment", *files, "--json").json["delivery"]


def against(dock):
    dock.sweep()
    (listed,) = dock.weir("delivery", "list", "--json").json
    shown = dock.weir("delivery", "show", listed["delivery"], "--json").json
    assert shown["verified_against"] == listed["verified_against"]
    return listed["verified_against"]


@pytest.mark.parametrize(
    ("texts", "figures"),
    [
        ([GOOD], []),
        ([TOTALLED], ["totals"]),
        ([f"{GOOD}Total,\n"], []),
        (["id,amount\nOpening balance,5.01\na,10.00\nClosing balance,15.01\n"], ["balances"]),
        (["id,amount\nOpening balance,5.01\na,10.00\n"], []),
        ([TOTALLED, OTHER], []),
    ],
)
def test_a_files_own_figures_vouch_for_that_file_alone(dock, texts, figures):
    send(dock, *texts)
    assert against(dock) == figures


def test_a_senders_manifest_vouches_for_its_delivery(dock):
    dock.drop("payment", "june", GOOD)
    assert against(dock) == ["manifest"]
    assert "sender's own figures (manifest)" in dock.weir("delivery", "show", "june").out


def test_a_checksum_file_vouches_for_its_data(dock):
    dock.write("inbox/0.csv.sha256", hashlib.sha256(GOOD.encode()).hexdigest())
    send(dock, GOOD)
    assert against(dock) == ["checksum"]


@pytest.mark.parametrize(("is_senders_count", "figures"), [(True, ["count"]), (False, [])])
def test_the_count_of_a_pull_vouches_only_if_the_source_gave_it(dock, is_senders_count, figures):
    files = [dock.write("payment.jsonl", '{"id": "a", "amount": 1}\n')]
    request = DeliveryRequest("payment", files, rows=1, is_senders_count=is_senders_count)
    deliver(load_project(dock.layout), dock.landing, request)
    assert against(dock) == figures
    (accepted,) = dock.ledger.accepted()
    assert verified_against(accepted.changed(format_version=1)) == ()


def test_a_total_that_was_not_checked_vouches_for_nothing(dock):
    dock.change_rules("file: {}", "file: {skip_rows: ['^Total this year']}")
    send(dock, f"{GOOD}Total this year,9000.00\n")
    assert against(dock) == []
    assert "only counted" in dock.weir("delivery", "list").out


def test_a_total_that_disagrees_vouches_for_nothing_once_it_is_released(dock):
    delivery = send(dock, f"{GOOD}Total,350.00\n")
    assert against(dock) is None
    assert dock.weir("delivery", "release", delivery, "--reason", "it is so").status == 0
    assert against(dock) == []


def test_the_ladder_counts_both_kinds(dock):
    dock.drop("payment", "june", OTHER)
    send(dock, GOOD)
    send(dock, TOTALLED)
    dock.sweep()
    entity, deliveries = load_project(dock.layout).entity("payment"), dock.ledger.accepted()
    rows = next(check_accepted("payment", entity, deliveries, dock.lake, rehash=False))
    assert rows.verification == Verification(
        verified=2, only_counted=1, against=("manifest", "totals")
    )
    assert str(rows.verification) == (
        "2 verified against the sender's own figures (manifest, totals); 1 only counted by Lakeweir"
    )
