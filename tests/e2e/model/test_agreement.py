"""`python -m tests.e2e.model --seeds N` takes more seeds."""

from collections import Counter

import pytest

from tests.e2e.model.entities import ENTITIES
from tests.e2e.model.rows import REASONS
from tests.e2e.model.trial import DisagreementError, Trial

SEEDS = (1, 2)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    return [Trial(tmp_path_factory.mktemp("model"), seed, runs=3).play() for seed in SEEDS]


def test_silver_agrees_with_its_model_after_every_run_and_through_a_failed_gate(played):
    counts = sum((trial.counts for trial in played), Counter())
    assert counts["rows compared"] > 100_000
    assert counts["runs with a failed gate"] > 0
    assert counts["rows resolved"] > 0


def test_the_histories_reach_every_disposition_and_every_reason(played):
    fates = {row.fate for trial in played for table in trial.tables.values() for row in table.rows}
    assert fates == {
        "current",
        "superseded",
        "duplicate",
        "deleted",
        "excluded",
        "retired",
        *REASONS,
    }


def test_the_histories_leave_keys_stale_in_every_entity_that_can_have_them(played):
    stale = {name for trial in played for name, table in trial.tables.items() if table.stale}
    assert stale == {e.name for e in ENTITIES if e.version or e.kind == "snapshot"}


def one_row(table, condition="true"):
    return f"where rowid = (select min(rowid) from {table} where {condition})"


DAMAGE = {
    "a penny": ("silver.sale", "amount = amount + 0.01", "true"),
    "staleness": ("silver.refund", "_is_stale = false", "_is_stale"),
    "lineage": ("silver.tally", "_source_row = _source_row + 1", "true"),
    "history": ("silver.region_history", "_valid_to = null", "_valid_to is not null"),
    "a disposition": ("set_aside.item", "_disposition = 'deleted'", "_disposition = 'duplicate'"),
    "a reason": (
        "set_aside.statement",
        "_fault = struct_update(_fault, reason := 'PARENT_MISSING')",
        "_fault.reason = 'PARENT_QUARANTINED'",
    ),
}


@pytest.mark.parametrize(("table", "change", "condition"), DAMAGE.values(), ids=DAMAGE)
def test_one_wrong_row_is_a_disagreement(played, tmp_path, monkeypatch, table, change, condition):
    trial = played[0]
    monkeypatch.setattr(trial, "house", trial.house.copy_to(tmp_path / "damaged"))
    trial.compare()
    trial.house.damage(f"update {table} set {change} {one_row(table, condition)}")
    with pytest.raises(DisagreementError, match=rf"(?s)2 rows differ.*--seed {trial.seed}"):
        trial.compare()
