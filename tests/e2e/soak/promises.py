"""What must hold, whatever went wrong."""

import json
from collections import defaultdict

import pyarrow as pa
import pyarrow.parquet as pq

from lakeweir.cloud.monitoring.health import read_environment_health
from lakeweir.core.causes import Cause
from lakeweir.guard.enforcement.state import SWITCH
from lakeweir.ingest.manifest import unnamed_files
from lakeweir.periods import Close
from lakeweir.pipeline.audit import audit
from tests.e2e.soak.desk import PERSON, SECRET
from tests.e2e.soak.senders import ENTITIES
from tests.e2e.soak.workspace import CONTROLS
from tests.integration.erasure.traces import holds


def watch(cloud, scheduler):
    """The latch and the closes, at every write."""
    latched, reported = [], {}

    def on_write(path):
        if path.startswith("closes/"):
            figures = json.loads(cloud.lake.contents[path])["figures"]
            assert reported.setdefault(path, figures) == figures, f"the figures of {path} moved"
        if path == SWITCH:
            latched.append(json.loads(cloud.lake.contents[path])["latch"] is not None)
            is_lifted = latched[-2:] == [True, False]
            assert not is_lifted or "fix" in scheduler.current.name, "only a person may resume"

    cloud.lake.on_write = on_write


def unfinished(cloud):
    """What is still to be done, other than by the senders of bad deliveries."""
    health = read_environment_health(cloud.environment)
    left = [f"{each.subject}: {each.detail}" for each in health.problems if not _is_final(each)]
    left += ["something waits for a run"] * health.is_behind
    left += ["a run is due"] * bool(health.next_run and cloud.runs_sql)
    left += ["a run is under way"] * len(cloud.workspace.active)
    left += ["there is no workspace"] * (cloud.workspace.gone_at is not None)
    left += ["the job is blocked"] * (cloud.workspace.job_controls != CONTROLS)
    return left + [f"{entry.path} is in landing for nothing" for entry in _leftovers(cloud)]


def _is_final(problem):
    """Files without a manifest are judged by `_leftovers`."""
    is_of_a_delivery = problem.kind == "delivery" and problem.cause != Cause.LEFT_TO_JOB
    return is_of_a_delivery or problem.cause == "NO_MANIFEST"


def _leftovers(cloud):
    """A manifest that cannot be read names none of its files."""
    landing = cloud.landing
    return [
        entry
        for entry in unnamed_files(landing)
        if f"{entry.path.rpartition('/')[0]}/sent.manifest.json" not in landing.contents
        and not _was_finished_too_late(cloud, entry.path)
    ]


def _was_finished_too_late(cloud, path):
    """A part of it was set aside, since its delivery had loaded from another folder."""
    whole = cloud.landing.contents[path]
    return any(
        kept.startswith("set-aside/") and kept.endswith(path) and len(part) < len(whole)
        for kept, part in cloud.lake.contents.items()
    )


def require_exactly_once(cloud, sent):
    for entity in ENTITIES:
        rivals = defaultdict(list)
        for delivery, _ in sent:
            if delivery.entity == entity and delivery.is_good:
                rivals[delivery.id].append(delivery)
        found = cloud.warehouse.bronze(entity)
        winners = [next((d for d in ds if d.rows[0] in found), ds[0]) for ds in rivals.values()]
        expected = sorted(row for delivery in winners for row in delivery.rows)
        assert found == expected, f"bronze.{entity} has {found}, and should have {expected}"

        retired = {delivery.claims.get("supersedes") for delivery in winners}
        retired |= _retired_by_people(cloud, entity)
        if cloud.runs_sql:
            found = cloud.warehouse.silver(entity)
            expected = sorted(row for d in winners if d.id not in retired for row in d.rows)
            assert found == expected, f"silver.{entity} has {found}, and should have {expected}"
        else:
            counting = cloud.warehouse.rows.get(f"silver.{entity}", set())
            assert counting == rivals.keys() - retired, f"silver.{entity} counts {counting}"


def _retired_by_people(cloud, entity):
    """But for the desk's, which it must have undone."""
    records = cloud.lake.contents.items()
    folder = f"decisions/retired/{entity}/"
    decisions = (json.loads(record) for path, record in records if path.startswith(folder))
    return {each["delivery"] for each in decisions if each["reason"] == "it was a test"}


def require_verified(cloud):
    """As `weir verify` does."""
    damage = audit(cloud.lake, lambda *_: None, None).damage
    assert not damage, f"the lake does not verify: {damage}"


def require_erased(cloud):
    stores = {"lake": cloud.lake, "landing": cloud.landing}
    files = {f"{n}/{path}": c for n, each in stores.items() for path, c in each.contents.items()}
    files |= {f.name: f.read_bytes() for f in cloud.warehouse.layout.root.glob(".weir/*.duckdb*")}
    left = [path for path, content in files.items() if holds(content, PERSON, SECRET)]
    assert not left, f"an erased value is still in {left}"
    rows = cloud.warehouse.rows_of("select id, amount, left(payer, 7) from silver.invoice")
    assert rows == [("i1", 10, "erased-"), ("i2", 2.5, "Bo Larc")], f"silver.invoice has {rows}"


def require_closed_as_sent(cloud):
    """May's figures, and the rows that are kept with them."""
    for close in Close.read_all(cloud.lake):
        figures = {f.column: f.amount for f in close.figures if f.table == "silver.invoice"}
        assert figures == {"rows": 2, "amount": 12.5}, f"{close.name} reports {figures}"
        kept = pa.BufferReader(cloud.lake.contents[close.path_of("silver.invoice.parquet")])
        amounts = sorted(pq.ParquetFile(kept).read()["amount"].to_pylist())
        assert amounts == [2.5, 10], f"{close.name} keeps {amounts}"


def require_nothing_lost(cloud, sent):
    """But for what a sender has itself overwritten, and the invoices, which are erased."""
    originals = ("archive/", "set-aside/")
    kept = {content for path, content in cloud.lake.contents.items() if path.startswith(originals)}
    kept |= set(cloud.landing.contents.values())
    last = {folder: delivery for delivery, folder in sent}
    for delivery, folder in sent:
        if delivery.entity in ENTITIES and (delivery.is_good or last[folder] is delivery):
            assert kept >= set(delivery.files.values()), f"a file of {folder} is lost"
