"""Many handlers, and crashes."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import pytest

from tests.integration.adapters.store_contract import get
from tests.unit.ingest.dock import GOOD, OTHER
from tests.unit.ingest.interference import Crash, Fuse, Watched


def send_many(cloud, deliveries):
    """Gives each event two or three times."""
    ids = [f"{n:03}" for n in range(deliveries)]
    events = [e for n in ids for e in cloud.send("payment", n, f"id,amount\n{n},1\n")]
    return ids, events * 2 + events[::3]


def test_twenty_handlers_land_each_of_200_deliveries_once(cloud):
    ids, events = send_many(cloud, 200)
    # Shuffled among neighbours, so that the handlers do meet on one delivery.
    shuffle = random.Random(4)
    events = sorted(events, key=lambda e: events.index(e) + shuffle.uniform(0, 20))
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(cloud.handle, events))
    assert cloud.bronze("id") == ids
    assert sorted(cloud.verdicts()) == [(n, "accepted") for n in ids]
    assert cloud.in_landing() == []


def test_handlers_whose_leases_have_all_run_out_still_land_each_once(cloud):
    ids, _ = send_many(cloud, 8)
    cloud.environment = replace(
        cloud.environment, leases=SimpleNamespace(hold=lambda _: nullcontext(True))
    )
    manifests = [f"payment/{n}/sent.manifest.json" for n in ids for _ in range(5)]
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(cloud.handler().on_file, manifests))
    cloud.sweep()
    assert cloud.bronze("id") == ids
    assert (cloud.in_landing(), cloud.causes()) == ([], [])


@pytest.mark.parametrize("healer", ["the event again", "the sweep"])
def test_a_crash_at_any_write_lands_the_delivery_once(cloud, healer):
    files, environment = {"a.csv": GOOD, "b.csv": "amount,id\n1,c\n"}, cloud.environment
    for writes in count():
        name, fuse = str(writes), Fuse(writes)
        path = f"payment/{name}/sent.manifest.json"
        cloud.deliver("payment", name, {"a.csv": OTHER}, rows=9)
        events = cloud.send("payment", name, files)
        failing = replace(
            environment,
            lake=Watched(environment.lake, fuse),
            landing=Watched(environment.landing, fuse),
        )
        with suppress(Crash):
            replace(cloud.handler(), environment=failing).on_file(path)
            break
        cloud.handle(*events) if healer == "the event again" else cloud.sweep()

        accepted = cloud.ledger.find("payment", name)
        assert [get(cloud.lake, each).decode() for each in accepted.archive] == [*files.values()]
        assert path not in cloud.in_landing()
        assert cloud.ledger.open_deliveries() == []
    assert writes > 8
    assert cloud.bronze("id") == sorted("abc" * (writes + 1))
