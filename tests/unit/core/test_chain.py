"""The hash chain's writers: killed at any write, and side by side."""

import hashlib
import json
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.core import chain
from lakeweir.core.decisions import record_all
from lakeweir.ingest.ledger import DeliveryDecision
from lakeweir.pipeline.state.seals import Seals, compare_seals
from tests.unit.ingest.interference import Crash, Fuse, Watched


def retirements(*names, by="ada"):
    signed = {"reason": "why not", "decided_by": by, "decided_at": datetime.now(UTC)}
    return [DeliveryDecision(action="retire", entity="e", delivery=n, **signed) for n in names]


def retired(lake):
    return sorted(each.delivery for each in DeliveryDecision.read_all(lake))


def test_each_link_holds_the_plain_sha256_of_the_last_and_of_its_records(tmp_path):
    lake = FolderStore(tmp_path)
    assert chain.chain_head(lake) is None
    for name in "ab":
        record_all(lake, retirements(name))
    first, second = (file.read_bytes() for file in sorted(tmp_path.glob("chain/*")))
    ((path, sealed),) = json.loads(second)["seals"].items()
    assert json.loads(second)["previous"] == hashlib.sha256(first).hexdigest()
    assert sealed == hashlib.sha256((tmp_path / path).read_bytes()).hexdigest()
    assert chain.chain_head(lake) == hashlib.sha256(second).hexdigest()


def test_a_killed_writer_records_all_or_nothing_and_raises_no_alarm(tmp_path):
    outcomes = []
    for writes in count():
        record_all(lake := FolderStore(tmp_path / str(writes)), retirements("a"))
        with suppress(Crash):
            record_all(Watched(lake, Fuse(writes)), retirements("b", "c"))
            break
        assert compare_seals(lake, []) == Seals()
        record_all(lake, retirements("d"))
        assert compare_seals(lake, []) == Seals()
        outcomes.append("".join(retired(lake)))
    assert outcomes == ["ad", "abcd", "abcd", "abcd"]


def test_a_writer_that_is_overtaken_at_any_write_retires_no_delivery_twice(tmp_path):
    for moment in range(4):
        lake, writes = FolderStore(tmp_path / str(moment)), count()

        def overtake(lake=lake, writes=writes, moment=moment):
            if next(writes) == moment:
                record_all(lake, retirements("b", "c", by="bob"))

        record_all(Watched(lake, overtake), retirements("a", "b"))
        assert (retired(lake), compare_seals(lake, [])) == (["a", "b", "c"], Seals())
