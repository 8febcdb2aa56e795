"""A few seeds of `make soak`, and proof that it can fail."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from lakeweir.core.records import replace_record
from lakeweir.pipeline.state.progress import parts_of
from lakeweir.pipeline.steps.land import land
from tests.e2e.soak.faults import KINDS
from tests.e2e.soak.trial import SQL_EVERY, Trial

SEEDS = range(60)


def test_every_good_delivery_lands_once_whatever_fails():
    struck = sum((Trial(seed).run().faults.counts for seed in SEEDS), Counter())
    assert struck.keys() == KINDS


def test_a_seed_with_sql_erases_purges_and_closes_through_its_faults():
    assert Trial(SQL_EVERY - 1).run().faults.counts


def test_an_erasure_that_leaves_the_originals_fails_a_seed_with_sql(monkeypatch):
    monkeypatch.setattr("lakeweir.pipeline.steps.erase.EraseStep.delete_dropped", lambda _: None)
    with pytest.raises(AssertionError, match="an erased value is still in"):
        Trial(SQL_EVERY - 1).run()


def test_a_seed_replays_the_same_story_in_any_process():
    def story(hashing):
        command = [sys.executable, "-m", "tests.e2e.soak", "--seed=0"]
        return subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": hashing})

    assert b"writes lake/ledger/" in (first := story("1"))
    assert story("2") == first


def land_each_entity_once(project, warehouse, batch, landed):
    everything = {name: {a.delivery: parts_of(a) for a in batch.of(name)} for name in landed}
    land(project, warehouse, batch, everything)


def overwrite(*record):
    replace_record(*record)
    return True


@pytest.mark.parametrize(
    ("part", "broken", "complaint"),
    [
        ("ingest.verify.scan.Scan.compare_totals", lambda _: None, "should have"),
        ("ingest.sweep.Intake.due", lambda *_: [], "stuck"),
        ("cloud.intake.handler.finish_clearing", lambda *_: None, "in landing for nothing"),
        ("pipeline.run.land", land_each_entity_once, "should"),
        ("ingest.ledger.records.create_record", overwrite, "was changed"),
        ("pipeline.decisions.record_all", lambda *_: None, "silver.refund counts"),
    ],
)
def test_a_broken_product_fails_some_seed(monkeypatch, part, broken, complaint):
    monkeypatch.setattr(f"lakeweir.{part}", broken)
    with pytest.raises(AssertionError, match=complaint):  # noqa: PT012
        for seed in SEEDS:
            Trial(seed).run()
