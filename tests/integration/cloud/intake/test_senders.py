"""Senders with a container each, on Azurite and through the Functions' own handlers."""

import uuid

import pytest

from lakeweir.cloud.smoke import smoke_environment
from lakeweir.project.settings.senders import sender_container
from tests.integration.adapters.store_contract import paths
from tests.integration.cloud.harness import event
from tests.unit.ingest.dock import GOOD, OTHER

SENDERS = {
    "acme": {"identity": str(uuid.UUID(int=1)), "entities": ["payment", "stock"]},
    "bolt": {"identity": str(uuid.UUID(int=2)), "entities": "payment"},
}


def declare(cloud, senders):
    cloud.configure(senders=senders)
    for name in senders:
        cloud.account.create_container(sender_container(name))
    cloud.landing = cloud.environment.landing


@pytest.fixture
def shared(cloud):
    declare(cloud, SENDERS)
    return cloud


def upload(cloud, sender, files):
    """Gives the events that this raises."""
    container = cloud.account.get_container_client(sender_container(sender))
    for path, content in files.items():
        container.upload_blob(path, content, overwrite=True)
    return [event(path, container=container.container_name) for path in files]


def send(cloud, sender, delivery, content=GOOD, entity="payment", folder="in", **fields):
    files = cloud.prepare(entity, delivery, {"sent.csv": content}, folder=folder, **fields)
    return upload(cloud, sender, files)


def test_a_second_sender_is_refused_the_firsts_entity_id_and_delivery(shared):
    shared.handle(*send(shared, "acme", "june"))
    stock = {"entity": "stock", "as_of": "2026-06-09"}
    shared.handle(*send(shared, "bolt", "1", "id,qty\na,1\n", folder="1", **stock))
    shared.handle(*send(shared, "bolt", "acme/july", OTHER, folder="from-acme/2"))
    shared.handle(*send(shared, "bolt", "3", OTHER, folder="3", supersedes="acme/june"))
    shared.handle(*send(shared, "bolt", "june", OTHER))
    shared.handle(*send(shared, "acme", "july", "id,amount\nd,1.00\n"))
    assert shared.verdicts() == [
        ("acme/june", "accepted"),
        ("bolt/1", "ENTITY_NOT_ALLOWED"),
        ("bolt/acme/july", "ID_NOT_ALLOWED"),
        ("bolt/3", "SUPERSEDES_NOT_ALLOWED"),
        ("bolt/june", "accepted"),
        ("acme/july", "accepted"),
    ]
    assert shared.bronze("id") == ["a", "b", "c", "d"]
    assert shared.causes() == ["ENTITY_NOT_ALLOWED", "SUPERSEDES_NOT_ALLOWED", "ID_NOT_ALLOWED"]
    steps = [each["next_step"] for each in shared.dev("status", "--json").json["problems"]]
    assert ["`earlier_deliveries`" in step for step in steps] == [False, True, True]
    assert "`senders`" in steps[0]
    listed = shared.dev("delivery", "list", "--status", "accepted", "--json").json
    assert [(each["sender"], each["retirement"]) for each in listed] == [
        (sender, None) for sender in ("acme", "bolt", "acme")
    ]
    assert shared.sweep() == []
    for name in ("bolt/1", "bolt/acme/july", "bolt/3"):
        assert shared.dev("delivery", "retire", name, "--reason", "no", "--yes").status == 0
    assert shared.in_landing() == []


def test_the_sweep_finds_every_container_and_an_operator_delivers_to_any(shared):
    send(shared, "acme", "june")
    file = shared.write("c.csv", OTHER)
    assert shared.dev("deliver", "payment", file, "--id", "c", "--sender", "bolt").status == 0
    assert shared.dev("deliver", "payment", file, "--id", "c").status == 0
    shared.sweep()
    senders = {each.delivery: each.attempt.sender for each in shared.ledger.accepted()}
    assert senders == {"acme/june": "acme", "bolt/c": "bolt", "c": "operator"}
    assert shared.in_landing() == []


def test_a_file_without_a_manifest_stays_in_its_senders_container(shared):
    shared.edit("rules/rules.yml", "    file: {}", "    without_manifest: true")
    shared.handle(*upload(shared, "bolt", {"payment/june.csv": GOOD.encode()}))
    (accepted,) = shared.ledger.accepted()
    assert accepted.attempt.sender == "bolt"
    assert accepted.attempt.manifest_path.startswith("from-bolt/payment/")
    assert shared.in_landing() == []


def test_a_sender_cannot_pose_as_a_smoke_test_and_a_smoke_test_sees_no_sender(shared):
    test = uuid.uuid4().hex
    events = send(shared, "bolt", "june", folder=f"_smoke/{test}")
    assert paths(smoke_environment(shared.environment, test).landing) == []
    shared.handle(*events)
    assert shared.verdicts() == [("bolt/june", "accepted")]


def test_a_sender_that_deletes_its_container_is_a_problem_and_stops_no_other(shared):
    shared.handle(*send(shared, "acme", "refused", supersedes="bolt/1"))
    shared.account.delete_container("landing-acme")
    send(shared, "bolt", "june")
    shared.sweep()
    assert shared.verdicts()[-1] == ("bolt/june", "accepted")
    assert shared.causes() == ["UNREADABLE_FILE"]
    shared.account.create_container("landing-acme")
    assert shared.causes() == []


def test_a_sender_that_leases_its_file_stops_no_other(shared):
    events = send(shared, "acme", "june")
    shared.account.get_blob_client("landing-acme", "in/sent.csv").acquire_lease()
    shared.handle(*events)
    send(shared, "bolt", "june", OTHER)
    shared.sweep()
    assert shared.verdicts() == [("acme/june", "accepted"), ("bolt/june", "accepted")]
