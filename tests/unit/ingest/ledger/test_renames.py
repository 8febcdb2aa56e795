"""`renamed_from` carries an entity over with all that is known of it."""

import pytest

from lakeweir.core.errors import ConfigError
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.decisions import DeliveryDecision
from lakeweir.ingest.ledger.renaming import carry_over
from lakeweir.pipeline.state.ledger_index import find_shortfall, update_index
from lakeweir.project.load import load_project
from lakeweir.reconcile.layers.bronze_to_silver import check_undeclared
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER


@pytest.fixture
def paid(dock):
    dock.drop("payment", "may", GOOD)
    dock.drop("payment", "wrong", OTHER)
    dock.sweep()
    dock.retire("payment", "wrong")
    return dock


def rename(dock, old="  payment:", new="  receipt:\n    renamed_from: payment"):
    dock.change_rules(old, new)
    carry_over(load_project(dock.layout), dock.lake)


def batch_of(dock):
    return Batch(
        dock.now(), tuple(dock.ledger.accepted()), tuple(DeliveryDecision.read_all(dock.lake))
    )


def counting(dock):
    batch = batch_of(dock)
    return [(a.entity, a.delivery) for a in batch.deliveries if not batch.retirement(a)]


def complaints(dock):
    found = check_undeclared(load_project(dock.layout), dock.lake, batch_of(dock))
    return [result.detail for result in found]


def test_deliveries_and_retirements_go_by_the_new_name_and_no_record_moves(paid):
    ledger_index = update_index(paid.lake)
    rename(paid)
    assert (counting(paid), complaints(paid)) == ([("receipt", "may")], [])
    assert (find_shortfall(paid.lake, ledger_index), update_index(paid.lake)) == (
        None,
        ledger_index,
    )
    assert "accepted" in paid.weir("delivery", "show", "receipt", "may").out


@pytest.mark.parametrize("name", ["payment", "receipt"])
def test_a_manifest_of_either_name_meets_the_ids_of_both_even_before_a_run(paid, name):
    paid.change_rules("  payment:", "  receipt:\n    renamed_from: payment")
    paid.drop(name, "may", GOOD)
    paid.drop(name, "wrong", OTHER)
    paid.drop(name, "june", "id,amount\nd,2.00\n")
    assert paid.verdicts() == {
        "may": ("resent", "RESEND"),
        "wrong": ("rejected", "DELIVERY_CONFLICT"),
        "june": ACCEPTED,
    }
    assert counting(paid) == [("receipt", "june"), ("receipt", "may")]


def test_a_rename_can_be_taken_back_with_what_was_decided_and_read_again_meanwhile(paid):
    rename(paid)
    paid.retire("receipt", "may")
    paid.change_rules("file: {}", "file: {encoding: cp1252}")
    assert all(accepted.rereadings for accepted in paid.reread())
    rename(paid, "  receipt:\n    renamed_from: payment", "  payment:")
    assert ([a.entity for a in paid.ledger.accepted()], counting(paid)) == (["payment"] * 2, [])


def test_what_was_sent_again_while_the_names_were_apart_counts_once(paid):
    rename(paid, new="  receipt:")
    assert "`renamed_from: payment`" in complaints(paid)[0]
    paid.drop("receipt", "may", GOOD)
    paid.sweep()
    rename(paid, "  receipt:")
    assert (counting(paid), paid.ledger.count()) == ([("receipt", "may")], 2)
    paid.retire("receipt", "may")
    carry_over(load_project(paid.layout), paid.lake)
    assert counting(paid) == []


def test_one_id_for_different_files_waits_until_one_is_retired(paid):
    rename(paid, new="  receipt:")
    paid.drop("receipt", "may", "id,amount\nz,5.00\n")
    paid.sweep()
    rename(paid, "  receipt:")
    assert "both have other files under the id may" in complaints(paid)[0]
    paid.retire("payment", "may")
    carry_over(load_project(paid.layout), paid.lake)
    assert (counting(paid), sorted(paid.bronze("id"))) == ([("receipt", "may")], ["c", "z"])


@pytest.mark.parametrize(
    ("names", "fault"),
    [
        ("stock", "stock is still declared"),
        ("payment", "payment is still declared"),
        ("[sale, sale]", "sale is already an earlier name of payment"),
        ("Old Sales", "lower-case words"),
    ],
)
def test_an_earlier_name_belongs_to_one_entity_only(dock, names, fault):
    dock.change_rules("  payment:", f"  payment:\n    renamed_from: {names}")
    with pytest.raises(ConfigError, match=fault):
        load_project(dock.layout)
