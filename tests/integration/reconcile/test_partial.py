"""Where the ladder looks at only a part, or at tables that are behind, it must claim no more."""

import pytest

from lakeweir.cli.session import Session
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.pipeline.state.history import read_current_state
from lakeweir.reconcile.changes import UNCHANGED, Changes
from lakeweir.reconcile.ladder import Ladder
from lakeweir.reconcile.memory import Kept, Memory
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung


@pytest.fixture
def pipeline(shop):
    with Session(shop.root).pipeline() as pipeline:
        yield pipeline


def ladder(pipeline, unchanged=(), unbuilt=()):
    """The shop's, with what it has kept of the `unchanged` tables."""
    lake, current_state = pipeline.lake, read_current_state(pipeline.lake)
    changes = Changes(current_state.built_by, dict.fromkeys(unchanged, UNCHANGED))
    kept = Kept(Queries(pipeline.warehouse), Memory.read(lake), changes)
    batch = Batch(current_state.as_of, tuple(Ledger(lake).accepted()), ())
    return Ladder(pipeline.project, lake, kept, batch, current_state.models, unbuilt)


def damage(pipeline, table, amount):
    rows = f"select * replace ({amount} as amount) from {table}"
    pipeline.warehouse.replace_table(table, rows)


def problems(results):
    return {(result.check_name, result.currency) for result in results if result.is_problem}


def test_amid_a_backlog_damage_is_found_and_what_only_the_whole_ladder_checks_stays(pipeline):
    damage(pipeline, "silver.sale", "case when id = 'b' then 0 else amount end")
    broken = Result(rung=Rung.BUSINESS, check_name="settled").failing("ONLY_OURS", ["a"])
    found = problems(ladder(pipeline).check_batch([broken]))
    assert found == {("sale.amount", "GBP"), ("fct_sale.amount", "GBP"), ("settled", None)}


def test_a_model_that_was_not_built_is_checked_again_once_its_source_has_changed(pipeline):
    damage(pipeline, "gold.fct_sale", "case when sale_id = 'b' then 0 else amount end")
    results, _ = ladder(pipeline, unchanged=["gold.daily"]).run(None)
    assert ("daily.revenue", "GBP") in problems(results)


def test_silver_that_did_not_build_fails_even_where_its_old_figures_add_up(pipeline):
    results, _ = ladder(pipeline, unbuilt=["sale"]).run(None)
    assert problems(results) == {("sale.rows", None)}
