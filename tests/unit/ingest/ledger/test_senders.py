"""Senders in a laptop's landing folder: whose a delivery is, and what it may be."""

import hashlib

import pytest
import yaml

from lakeweir.core.errors import ConfigError
from lakeweir.project.load import load_project
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER, Dock

BOTH = {"acme": {"entities": ["payment", "stock"]}, "bolt": {"entities": "payment"}}
ID = "00000000-0000-0000-0000-00000000000a"


def declare(project, senders, **environment):
    settings = {"name": "test", "environments": {"local": {"senders": senders} | environment}}
    project.write("weir.yml", yaml.safe_dump(settings))


def send(project, sender, delivery, content=GOOD, entity="payment", **fields):
    folder = f"from-{sender}/{hashlib.sha256(delivery.encode()).hexdigest()[:8]}"
    return project.drop(entity, delivery, {"sent.csv": content}, folder=folder, **fields)


@pytest.fixture
def dock(tmp_path):
    declare(dock := Dock(tmp_path), BOTH)
    return dock


@pytest.fixture
def upgraded(tmp_path):
    """It has `june`, from before senders were declared."""
    dock = Dock(tmp_path)
    dock.drop("payment", "june", GOOD, folder="acme/june")
    assert dock.attempt().sender is None
    return dock


def test_two_senders_use_one_id_and_the_ledger_says_who_sent_which(dock):
    send(dock, "bolt", "june", OTHER)
    send(dock, "acme", "june")
    dock.drop("payment", "june", "id,amount\nz,1.00\n")
    dock.sweep()
    assert {each.delivery: each.attempt.sender for each in dock.ledger.accepted()} == {
        "acme/june": "acme",
        "bolt/june": "bolt",
        "june": "operator",
    }
    assert dock.bronze("_delivery") == ["acme/june", "acme/june", "bolt/june", "june"]
    listed = dock.weir("delivery", "list", "--json").json
    assert sorted(each["sender"] for each in listed) == ["acme", "bolt", "operator"]
    assert "Sender" in dock.weir("delivery", "list").out
    assert "Sent by bolt." in dock.weir("delivery", "show", "bolt/june").out


def test_a_sender_may_write_its_own_name_before_an_id(dock):
    send(dock, "acme", "2026/06")
    dock.sweep()
    send(dock, "acme", "acme/2026/06")
    assert dock.verdicts() == {"acme/2026/06": ("resent", "RESEND")}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"delivery": "1", "entity": "stock"}, "ENTITY_NOT_ALLOWED"),
        ({"delivery": "1", "entity": "stok"}, "ENTITY_NOT_ALLOWED"),
        ({"delivery": "acme/june"}, "ID_NOT_ALLOWED"),
        ({"delivery": "1", "supersedes": "acme/june"}, "SUPERSEDES_NOT_ALLOWED"),
    ],
)
def test_what_is_not_the_senders_is_refused_alike_whether_or_not_it_exists(tmp_path, fields, cause):
    details = set()
    for exists in (True, False):
        declare(dock := Dock(tmp_path / str(exists)), BOTH)
        if exists:
            send(dock, "acme", "june")
            dock.sweep()
        send(dock, "bolt", **fields)
        swept = dock.sweep()
        (attempt,) = swept.attempts
        assert (attempt.status, attempt.cause, attempt.sender) == ("rejected", cause, "bolt")
        assert attempt.delivery == f"bolt/{fields['delivery']}"
        assert (len(dock.ledger.accepted()), swept.strays) == (exists, ())
        details.add(attempt.detail)
    (detail,) = details
    assert "stock" not in detail


def test_a_refused_claim_to_an_id_does_not_block_its_owner(dock):
    send(dock, "bolt", "acme/june", OTHER)
    dock.sweep()
    send(dock, "acme", "june")
    assert dock.verdicts() == {"acme/june": ACCEPTED}


def test_a_refused_delivery_loads_once_its_sender_is_given_the_entity(dock):
    send(dock, "cato", "june")
    assert dock.verdict() == ("rejected", "ENTITY_NOT_ALLOWED")
    assert dock.verdicts() == {}
    declare(dock, BOTH | {"cato": {"entities": "payment"}})
    assert dock.verdicts() == {"cato/june": ACCEPTED}


def test_an_id_that_is_too_long_with_its_senders_name_is_refused(dock):
    send(dock, "acme", "x" * 196)
    assert dock.verdict() == ("rejected", "BAD_MANIFEST")


def test_without_senders_a_folder_of_that_name_is_like_any_other(tmp_path):
    send(dock := Dock(tmp_path), "acme", "june")
    assert dock.verdicts() == {"june": ACCEPTED}


def test_a_link_to_another_senders_file_is_not_followed(dock):
    theirs = dock.write("landing/from-acme/private.csv", GOOD)
    link = send(dock, "bolt", "june").with_name("sent.csv")
    link.unlink()
    link.symlink_to(theirs)
    assert dock.verdict() == ("rejected", "BAD_MANIFEST")
    assert (dock.bronze("id"), theirs.read_text()) == ([], GOOD)


def test_files_without_a_manifest_are_their_folders_senders(dock):
    rule = "    without_manifest: {settle_seconds: 0, as_of: modified}\n    key: id"
    dock.change_rules("    key: id", rule)
    dock.write("landing/from-acme/payment/june.csv", GOOD)
    dock.write(
        "landing/from-acme/payment/june.csv.sha256", hashlib.sha256(GOOD.encode()).hexdigest()
    )
    dock.write("landing/from-bolt/payment/june.csv", OTHER)
    dock.write("landing/from-bolt/stock/june.csv", "id,qty\na,1\n")
    assert {(a.sender, a.entity): a.cause for a in dock.sweep().attempts} == {
        ("acme", "payment"): None,
        ("bolt", "payment"): None,
        ("bolt", "stock"): "ENTITY_NOT_ALLOWED",
    }
    vouched = [each.manifest.files[0].sha256_from for each in dock.ledger.accepted()]
    assert vouched == ["june.csv.sha256", None]
    assert all(path.startswith("from-bolt/stock/") for path in dock.in_landing())
    assert (dock.root / "landing/from-acme/payment").is_dir()


def test_an_operator_delivers_for_a_sender_only_by_naming_it(dock):
    file = dock.write("june.csv", GOOD)
    said = dock.weir("deliver", "payment", file, "--id", "june", "--sender", "acme")
    assert "as acme/june" in said.out
    dock.weir("deliver", "payment", file, "--id", "acme/july")
    assert dock.verdicts() == {"acme/june": ACCEPTED, "acme/july": ("rejected", "ID_NOT_ALLOWED")}
    assert dock.weir("deliver", "payment", file, "--sender", "acne").status == 2
    assert "bolt" in dock.weir("deliver", "stock", file, "--sender", "bolt").err


def test_each_file_is_delivered_for_a_sender_once(dock):
    command = (
        "deliver",
        "payment",
        dock.write("a.csv", GOOD),
        "--each",
        "--sender",
        "bolt",
        "--json",
    )
    dock.weir(*command)
    delivery = dock.attempt().delivery
    (again,) = dock.weir(*command).json["files"]
    assert (again["status"], again["delivery"], delivery[:5]) == ("accepted", delivery, "bolt/")


@pytest.mark.parametrize(
    "senders",
    [
        {"acme": {"entities": "payment"}, "bolt": {"entities": "stock"}},
        BOTH | {"acme": {"entities": "payment", "earlier_deliveries": "ju*"}},
        BOTH | {"acme": {"entities": "payment", "earlier_deliveries": "acme/*"}},
    ],
    ids=["the only sender", "by id", "by folder"],
)
@pytest.mark.parametrize("june", ["june", "acme/june"])
def test_a_sender_resends_and_corrects_its_earlier_delivery(upgraded, senders, june):
    declare(upgraded, senders)
    send(upgraded, "acme", june)
    send(upgraded, "acme", "june-2", OTHER, supersedes=june)
    assert upgraded.verdicts() == {"june": ("resent", "RESEND"), "acme/june-2": ACCEPTED}
    assert "acme/june-2" in upgraded.weir("delivery", "show", "june", "--json").json["retirement"]


def test_a_correction_of_an_earlier_delivery_is_not_said_to_wait(upgraded):
    declare(upgraded, {"acme": {"entities": "payment"}})
    file = upgraded.write("june-2.csv", OTHER)
    said = upgraded.weir(
        "deliver", "payment", file, "--sender", "acme", "--supersedes", "acme/june"
    )
    assert (said.status, "waits" in said.out) == (0, False)


def test_another_senders_earlier_delivery_is_out_of_reach_and_blocks_no_id(upgraded):
    declare(upgraded, BOTH | {"acme": {"entities": "payment", "earlier_deliveries": "june"}})
    send(upgraded, "bolt", "june", OTHER)
    send(upgraded, "bolt", "june-2", OTHER, supersedes="june")
    assert upgraded.verdicts() == {"bolt/june": ACCEPTED, "bolt/june-2": ACCEPTED}
    assert upgraded.ledger.find("payment", "bolt/june-2").manifest.supersedes == "bolt/june"


@pytest.mark.parametrize("june", ["june", "acme/june"])
def test_an_earlier_delivery_of_no_known_sender_is_neither_replaced_nor_counted(upgraded, june):
    declare(upgraded, BOTH)
    send(upgraded, "acme", june)
    send(upgraded, "bolt", "1", OTHER, supersedes="june")
    assert upgraded.verdicts() == {
        "acme/june": ("rejected", "ID_NOT_ALLOWED"),
        "bolt/1": ("rejected", "SUPERSEDES_NOT_ALLOWED"),
    }


@pytest.mark.parametrize(
    ("senders", "environment", "fault"),
    [
        ({"acme": {"entities": "paymnt"}}, {}, "no entity 'paymnt'"),
        ({"Acme_1": {"entities": "payment"}}, {}, "lower-case"),
        ({"operator": {"entities": "payment"}}, {}, "your own deliveries"),
        ({"a": {"entities": "stock"}, "b": {"entities": "stock"}}, {}, "close the other's keys"),
        ({"a": {"entities": [], "identity": "a shop"}}, {}, "object id"),
        ({"a": {"entities": []}}, {"storage": "books"}, "give its `identity`"),
        (
            {"a": {"entities": [], "identity": ID}, "b": {"entities": [], "identity": ID.upper()}},
            {},
            "would not be kept apart",
        ),
    ],
)
def test_senders_that_would_not_be_kept_apart_do_not_load(dock, senders, environment, fault):
    declare(dock, senders, **environment)
    with pytest.raises(ConfigError, match=fault):
        load_project(dock.layout)
