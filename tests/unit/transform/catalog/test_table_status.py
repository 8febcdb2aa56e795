from datetime import UTC, datetime

import pytest

from lakeweir.pipeline.state.history import CurrentState
from lakeweir.pipeline.steps.table_status import table_statuses
from lakeweir.project.meta import GateResult, Model
from lakeweir.reconcile.results import Result, Rung
from lakeweir.transform.results import Step

LANDED = Result.of(Rung.FILE_TO_BRONZE, "person.rows", (8, 8))
RANKED = Result.of(Rung.BRONZE_TO_SILVER, "person.rows", (8, 8)).changed(terms={"quarantined": 2})
MIRRORED = Result.of(Rung.SILVER_TO_GOLD, "fact.rows", (6, 6))
TABLES = ("bronze.person", "silver.person", "gold.fact", "gold.other")
SKIPPED = Step(step="fact", status="skipped", started_at=datetime.now(UTC), seconds=0)


@pytest.fixture
def stand(sketch):
    sketch.model("fact", "select id from silver.person")
    sketch.model("other", "select id from silver.person")
    models = tuple(Model(name=name, table=f"gold.{name}") for name in ("fact", "other"))

    def stand(**changes):
        current_state = CurrentState(models=models, ladder=(LANDED, RANKED, MIRRORED)).changed(
            **changes
        )
        statuses = table_statuses(sketch.project, sketch.known().shapes, current_state)
        return [statuses[table] for table in TABLES]

    return stand


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "PASS PASS PASS NOT_CHECKED"),
        ({"unbuilt": (SKIPPED,)}, "PASS PASS NOT_CHECKED NOT_CHECKED"),
        ({"error": "it was interrupted"}, "NOT_CHECKED " * 4),
        (
            {"ladder": (LANDED, Result.not_checked(Rung.BUSINESS, "backlog", ""))},
            "NOT_CHECKED " * 4,
        ),
        ({"ladder": (LANDED, RANKED.failing("LOST", ["a"]), MIRRORED)}, "PASS FAIL FAIL FAIL"),
    ],
)
def test_a_table_is_green_only_if_it_was_checked_and_nothing_above_it_fails(
    stand, changes, expected
):
    assert [table.status for table in stand(**changes)] == expected.split()


def test_the_failure_rate_is_of_quarantine_or_of_the_worst_gate_and_else_unknown(stand):
    gates = [GateResult(model=m, name="g", severity="warn", failing=3) for m in ("fact", "other")]
    rates = [(table.failing_rows, table.failure_rate) for table in stand(gates=gates)]
    assert rates == [(2, 0.25), (2, 0.25), (3, 0.5), (3, None)]
