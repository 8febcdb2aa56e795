"""dbt builds models side by side unless one is upstream of the other."""

import re
from itertools import permutations
from pathlib import Path

import pytest

MODELS = Path(__file__).parents[3] / "examples/online-retail/dbt/models"
BRANCHES = {
    "calendar": {"dim_date"},
    "history": {"customer", "dim_customer"},
    "campaigns": {"simulated_campaigns", "dim_simulated_campaign", "fct_simulated_campaign_spend"},
}


def upstream(model):
    sql = "".join(file.read_text("utf-8") for file in MODELS.rglob(f"{model}.sql"))
    parents = set(re.findall(r"""\bref\(\s*['"](\w+)""", sql))
    return parents.union(*map(upstream, parents))


@pytest.mark.parametrize(("one", "other"), list(permutations(BRANCHES, 2)))
def test_no_branch_waits_for_another(one, other):
    waits_for = set().union(*map(upstream, BRANCHES[one]))

    assert waits_for
    assert waits_for.isdisjoint(BRANCHES[other])


def test_the_fact_waits_for_calendar_and_history_and_not_for_simulated_data():
    waits_for = upstream("fct_transaction_line")

    assert waits_for > BRANCHES["calendar"] | BRANCHES["history"]
    assert waits_for.isdisjoint(BRANCHES["campaigns"])
