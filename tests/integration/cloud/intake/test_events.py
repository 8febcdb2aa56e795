"""Deliveries by event: twice, late, early or never."""

import base64
import json
import logging

import pytest

from lakeweir.app import functions
from lakeweir.core.decisions import Signature
from lakeweir.core.errors import ServiceError
from lakeweir.ingest.ledger.register import Retirement
from lakeweir.ingest.verify.scan import Scan
from tests.integration.adapters.store_contract import get, paths
from tests.integration.cloud.harness import event
from tests.unit.ingest.dock import GOOD, OTHER

MANIFEST = "payment/1/sent.manifest.json"
LARGE = "id,amount\n" + "".join(f"{n:0100},1\n" for n in range(11_000))


def assert_loaded_once(cloud):
    assert cloud.verdicts() == [("1", "accepted")]
    assert (cloud.bronze("id"), cloud.in_landing()) == (["a", "b"], [])


def as_cloud_event(message):
    fields = json.loads(message)
    return json.dumps({"specversion": "1.0", "type": fields.pop("eventType")} | fields).encode()


@pytest.mark.parametrize("spell", [bytes, base64.b64encode, as_cloud_event])
def test_a_message_is_handled_however_event_grid_spells_it(cloud, spell):
    cloud.handle(*map(spell, cloud.send("payment", "1", GOOD)))
    assert_loaded_once(cloud)
    (archived,) = cloud.ledger.find("payment", "1").archive
    assert get(cloud.lake, archived) == GOOD.encode()


def test_two_events_for_one_file_load_it_once(cloud):
    cloud.handle(*cloud.send("payment", "1", GOOD) * 2)
    assert_loaded_once(cloud)


@pytest.mark.parametrize("created", ["CreateFile", "SftpCreate"])
def test_the_event_for_an_empty_new_file_judges_nothing(cloud, created):
    cloud.upload(MANIFEST, b"")
    cloud.handle(event(MANIFEST, created))
    assert cloud.verdicts() == []
    cloud.send("payment", "1", GOOD)
    cloud.handle(event(MANIFEST, "FlushWithClose"))
    assert_loaded_once(cloud)


def test_a_manifest_that_is_renamed_into_place_is_loaded(cloud):
    cloud.send("payment", "1", GOOD)
    cloud.handle(event(MANIFEST, "RenameFile", kind="Microsoft.Storage.BlobRenamed"))
    assert_loaded_once(cloud)


def test_an_event_from_another_container_is_ignored(cloud):
    cloud.send("payment", "1", GOOD)
    cloud.handle(event(MANIFEST, container="lake"))
    assert cloud.verdicts() == []


def test_with_no_event_at_all_the_sweep_loads_it(cloud):
    late = cloud.send("payment", "1", GOOD)
    assert len(cloud.sweep()) == 1
    cloud.handle(*late)
    assert cloud.sweep() == []
    assert_loaded_once(cloud)


@pytest.mark.parametrize("is_announced", [True, False])
def test_a_manifest_that_comes_first_waits_for_its_file(cloud, is_announced):
    file, manifest = cloud.prepare("payment", "1", GOOD).items()
    cloud.handle(cloud.upload(*manifest))
    assert (cloud.sweep(), cloud.causes()) == ([], ["FILE_MISSING"])
    message = cloud.upload(*file)
    cloud.handle(message) if is_announced else cloud.sweep()
    assert cloud.verdicts() == [("1", "FILE_MISSING"), ("1", "accepted")]
    assert (cloud.causes(), cloud.in_landing()) == ([], [])


def test_a_rejected_delivery_is_judged_once_and_again_when_it_is_fixed(cloud):
    cloud.handle(*cloud.send("payment", "1", GOOD, rows=9) * 2)
    assert (cloud.sweep(), cloud.verdicts()) == ([], [("1", "ROW_COUNT_MISMATCH")])
    cloud.deliver("payment", "1", GOOD)
    assert (cloud.bronze("id"), cloud.causes()) == (["a", "b"], [])


def test_names_that_mean_something_in_a_url_are_only_names(cloud):
    cloud.deliver("payment", "1", {"é #1 100%25+?.csv": GOOD}, folder="a b/日本%2F")
    assert_loaded_once(cloud)


def test_a_delivery_too_large_for_a_function_is_verified_by_the_job(cloud):
    cloud.configure(function_megabytes=1)
    cloud.deliver("payment", "large", LARGE)
    cloud.deliver("payment", "small", OTHER)
    assert (cloud.sweep(), cloud.verdicts()) == (
        [],
        [("large", "LEFT_TO_JOB"), ("small", "accepted")],
    )
    cloud.launcher().tick()
    assert len(cloud.jobs.runs) == 1

    cloud.handler(is_job=True).sweep()
    assert len(cloud.bronze("id")) == 11_001
    assert (cloud.in_landing(), cloud.causes()) == ([], [])


def test_the_jobs_verdict_stands_while_its_rules_and_the_apps_differ(cloud):
    cloud.configure(function_megabytes=1)
    cloud.deliver("payment", "large", LARGE, rows=9)
    app = cloud.handler()
    cloud.edit("rules/rules.yml", "amount: money", "amount: money, note: text")
    cloud.handler(is_job=True).sweep()
    cloud.launcher().tick()
    assert (app.missed(), cloud.jobs.runs, cloud.causes()) == ([], [], ["ROW_COUNT_MISMATCH"])
    cloud.deliver("payment", "large", LARGE)
    assert cloud.causes() == ["LEFT_TO_JOB"]
    assert cloud.dev("delivery", "retire", "large", "--reason", "a test").status == 0
    cloud.wait(days=1)
    cloud.launcher().tick()
    assert (cloud.in_landing(), cloud.jobs.runs) == ([], [])


@pytest.mark.parametrize("is_handled", [True, False])
def test_a_delivery_fixed_while_a_person_is_asked_is_not_set_aside(cloud, is_handled):
    cloud.deliver("payment", "1", GOOD, rows=9)
    retirement = Retirement.of(cloud.lake, "payment", "1")
    decision = retirement.decision(
        Signature(reason="a test", decided_by="ada", decided_at=cloud.environment.clock())
    )
    cloud.handle(*cloud.send("payment", "1", GOOD) * is_handled)
    with pytest.raises(ServiceError, match="have changed since it was rejected"):
        retirement.carry_out(cloud.landing, cloud.lake, decision, cloud.environment.leases)
    cloud.sweep()
    assert (cloud.bronze("id"), paths(cloud.lake, "decisions")) == (["a", "b"], [])


def test_deliveries_that_no_handler_takes_are_reported(cloud):
    cloud.send("payment", "1", GOOD)
    assert cloud.causes() == []
    cloud.wait(minutes=61)
    assert cloud.causes() == ["NOT_HANDLED"]


def test_a_poison_message_is_kept_and_mailed_once_and_its_delivery_goes_to_the_job(cloud):
    _, message = cloud.send("payment", "1", GOOD)
    for _ in range(2):
        functions.on_poison(cloud.root, message, "invocation")
    assert cloud.mailbox.subjects() == [
        f"[test dev] the event for {MANIFEST} kept failing (POISON_MESSAGE)"
    ]
    (kept,) = paths(cloud.lake, "poison")
    assert json.loads(get(cloud.lake, kept))["message"] == message.decode()
    assert cloud.sweep() == []
    cloud.handler(is_job=True).sweep()
    assert cloud.verdicts() == [("1", "LEFT_TO_JOB"), ("1", "accepted")]


@pytest.mark.parametrize("message", [b"", b"\xff", b"[]", b"{}", b"W10=", b'{"type": 1}'])
def test_a_message_that_is_no_event_fails_and_is_then_reported(cloud, message):
    with pytest.raises(ServiceError, match="BadMessageError"):
        cloud.handle(message)
    functions.on_poison(cloud.root, message, "invocation")
    (subject,) = cloud.mailbox.subjects()
    assert "no event" in subject


def test_the_log_is_json_with_ids_and_without_rows(cloud, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    cloud.deliver("payment", "1", "id,amount\nsecret,1\n")
    cloud.deliver("payment", "2", "id,amount\nsecret,1\n", totals=[{"column": "amount", "sum": 2}])
    monkeypatch.setattr(Scan, "read", lambda _, __, source, ___: float(source.read()))
    with pytest.raises(ServiceError) as failure:
        cloud.deliver("payment", "3", "id,amount\nsecret,1\n")
    lines = [json.loads(r.getMessage()) for r in caplog.records if r.name == "lakeweir"]
    assert [(line["event"], line.get("delivery"), line["run_id"]) for line in lines] == [
        ("delivery", "1", "invocation"),
        ("delivery", "2", "invocation"),
        ("failed", None, "invocation"),
    ]
    assert "ValueError" in lines[-1]["error"]
    assert "secret" not in caplog.text + str(failure.value)
    assert failure.value.__suppress_context__


def test_a_delivery_that_breaks_a_reader_holds_up_no_other_in_the_job(cloud, monkeypatch):
    read = Scan.read
    monkeypatch.setattr(Scan, "read", lambda s, f, *a: 1 / (f.rows - 1) and read(s, f, *a))
    cloud.send("payment", "0", OTHER)
    cloud.send("payment", "1", GOOD)
    cloud.handler(is_job=True).sweep()
    assert (cloud.bronze("id"), cloud.causes()) == (["a", "b"], ["NOT_VERIFIED"])

    monkeypatch.undo()
    cloud.handler(is_job=True).sweep()
    assert (cloud.bronze("id"), cloud.causes()) == (["a", "b", "c"], [])


def test_an_environment_without_real_data_takes_only_what_has_a_fingerprint(cloud):
    cloud.configure(real_data=False)
    cloud.deliver("payment", "1", GOOD)
    cloud.deliver("payment", "2", OTHER, fingerprint="payments:1")
    assert cloud.verdicts() == [("1", "FINGERPRINT_MISMATCH"), ("2", "accepted")]
