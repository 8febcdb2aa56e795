"""Files that come without a manifest, by event."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest

from lakeweir.app import functions
from lakeweir.cloud.runs.backlog import Backlog
from tests.integration.cloud.harness import event
from tests.unit.ingest.dock import GOOD, OTHER
from tests.unit.ingest.interference import Crash, Fuse, Watched

JUNE, CHECKSUM = "payment/june.csv", hashlib.sha256(GOOD.encode()).hexdigest()


@pytest.fixture
def cloud(cloud, monkeypatch):
    cloud.edit("rules/rules.yml", "file: {}", "without_manifest: true")
    monkeypatch.setattr("lakeweir.app.bootstrap.azure.now", cloud.clock)
    return cloud


def outcomes(cloud):
    return [outcome for _, outcome in cloud.verdicts()]


def test_an_event_makes_a_delivery_and_a_name_may_be_used_again(cloud):
    first = cloud.upload(JUNE, GOOD)
    cloud.handle(first, first)
    cloud.handle(cloud.upload(JUNE, OTHER), first)
    assert (outcomes(cloud), cloud.bronze("id")) == (["accepted"] * 2, ["a", "b", "c"])
    assert (cloud.in_landing(), Backlog.glance(cloud.lake).rows) == ([], 3)


def test_racing_handlers_land_each_file_once(cloud):
    events = [cloud.upload(f"payment/{n}.csv", f"id,amount\n{n},1\n") for n in range(5)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(cloud.handle, sorted(events * 4)))
    assert (outcomes(cloud), cloud.in_landing()) == (["accepted"] * 5, [])


def test_the_sweep_finds_a_missed_file_once_it_has_stopped_changing(cloud):
    cloud.upload(JUNE, GOOD)
    assert cloud.sweep() == []
    cloud.wait(minutes=6)
    cloud.sweep()
    assert (outcomes(cloud), cloud.in_landing()) == (["accepted"], [])


def test_an_event_speaks_only_for_the_version_that_it_names(cloud):
    def naming(etag):
        told = json.loads(event(JUNE, "FlushWithClose"))
        return json.dumps(told | {"data": told["data"] | {"eTag": etag}}).encode()

    cloud.upload(JUNE, OTHER)
    late = naming(cloud.landing.stat(JUNE).etag)
    cloud.upload(JUNE, GOOD)
    cloud.handle(late)
    assert outcomes(cloud) == []
    cloud.handle(naming(f'"{cloud.landing.stat(JUNE).etag}"'))
    assert cloud.bronze("id") == ["a", "b"]


def test_partial_uploads_and_other_entities_files_are_left_and_become_a_problem(cloud):
    files = {f"{JUNE}.part": GOOD, JUNE: "", "stock/2026-06-09.csv": OTHER}
    cloud.handle(*(cloud.upload(*file) for file in files.items()))
    cloud.wait(hours=7)
    cloud.sweep()
    assert (outcomes(cloud), sorted(cloud.in_landing())) == ([], sorted(files))
    assert cloud.causes() == ["NO_MANIFEST"]


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(("content", "causes"), [(GOOD, []), (OTHER, ["HASH_MISMATCH"])])
def test_a_checksum_is_checked_whichever_comes_first(cloud, order, content, causes):
    for path, sent in order([(JUNE, content), (f"{JUNE}.sha256", CHECKSUM)]):
        cloud.handle(cloud.upload(path, sent))
    assert (cloud.causes(), bool(cloud.in_landing())) == (causes, bool(causes))


def test_a_file_that_waits_for_its_checksum_goes_on_at_that_ones_event(cloud):
    cloud.edit("rules/rules.yml", "manifest: true", "manifest: {wait_for_checksum: true}")
    cloud.handle(cloud.upload(JUNE, GOOD))
    cloud.sweep()
    cloud.handle(cloud.upload(f"{JUNE}.sha256", CHECKSUM))
    assert outcomes(cloud) == ["FILE_MISSING", "accepted"]
    assert (cloud.in_landing(), cloud.causes()) == ([], [])


def test_an_unreadable_file_is_rejected_and_mailed(cloud):
    cloud.handle(cloud.upload(JUNE, b"id,amount\n\xe9,1\n"))
    functions._app(cloud.root).alert()
    (message,) = cloud.mailbox.messages
    assert "is rejected (UNREADABLE_FILE)" in message["Subject"]


@pytest.mark.parametrize("why", ["it is too large", "its event kept failing"])
def test_what_a_function_cannot_take_is_left_to_the_job(cloud, why):
    cloud.configure(function_megabytes=1)
    if why == "it is too large":
        cloud.handle(cloud.upload(JUNE, GOOD + "\n" * 2**20))
    else:
        functions.on_poison(cloud.root, cloud.upload(JUNE, GOOD), "invocation")
    cloud.sweep()
    assert (outcomes(cloud), cloud.in_landing()) == (["LEFT_TO_JOB"], [JUNE])
    assert Backlog.glance(cloud.lake).deferred_since
    cloud.handler(is_job=True).sweep()
    assert (cloud.bronze("id"), cloud.in_landing(), cloud.causes()) == (["a", "b"], [], [])


def test_a_crash_at_any_write_lands_the_file_once(cloud):
    environment = cloud.environment
    for writes in count():
        message, fuse = cloud.upload(JUNE, f"id,amount\n{writes},1\n"), Fuse(writes)
        failing = replace(
            environment,
            lake=Watched(environment.lake, fuse),
            landing=Watched(environment.landing, fuse),
        )
        with suppress(Crash):
            replace(cloud.handler(), environment=failing).on_file(JUNE)
            break
        cloud.handle(message)
        cloud.sweep()
        assert (cloud.in_landing(), cloud.causes()) == ([], [])
    assert sorted(map(int, cloud.bronze("id"))) == [*range(writes + 1)]
