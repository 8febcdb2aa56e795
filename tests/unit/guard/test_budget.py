"""`budget` in weir.yml."""

import pytest

from lakeweir.core.errors import ConfigError
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_settings
from tests.lakehouse import Lakehouse
from tests.unit.ingest.dock import RULES


def project(folder, settings):
    return Lakehouse(folder, RULES, f"name: test\n{settings}")


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("budget: {monthly: 200, kill_at: 201}", "weir.yml:2: budget: `kill_at` is 201, above"),
        ("budget: {kill_at: 20}", "`monthly` is required"),
        ("budget: {monthly: 0}", "budget.monthly: should be greater than 0"),
        ("budget: {monthly: 200, alerts: [-1]}", "budget.alerts[0]: should be greater than 0"),
        ("budget: {monthly: $200}", "budget.monthly: should be a valid decimal"),
        ("budget: {monthly: 3}", "`rates.fixed_per_day` alone comes to 7.13"),
        ("budget: {monthly: 200, currency: jpy}", "`rates.fixed_per_day` alone comes to 1133.67"),
        ("budget: {monthly: 200, currency: pln}", "no prices in PLN, so choose a `currency` among"),
        ("budget: {monthly: 200, currency: PLN, rates: {sql_dbu: 4}}", "these in PLN: job_dbu, "),
        ("budget: {monthly: 200, rates: {sql: 1}}", "unknown key; did you mean 'sql_dbu'"),
        (
            "budget: {monthly: 200, kill_at: 190}\nenvironments: {dev: {budget: {monthly: 50}}}",
            "weir.yml:3: environments.dev.budget: `kill_at` is 190, above",
        ),
        ("budget: {monthly: 200}\nenvironments: {dev: {storage: lake}}", "give `recipients`"),
        ("environments: {dev: {storage: lake, teardown: true}}", "so give a `budget`"),
        ("environments: {dev: {subscription: My Subscription}}", "`az account show`"),
    ],
)
def test_a_budget_that_makes_no_sense_is_a_clear_error(tmp_path, settings, said):
    with pytest.raises(ConfigError) as error:
        load_settings(Layout(project(tmp_path, settings).root))
    assert said in str(error.value)


def test_an_environment_overrides_any_key_and_the_sum_is_shown(tmp_path):
    ours = "budget: {monthly: 200, rates: {sql_dbu: 0.9}}\nenvironments:\n  prod: {}\n"
    lakehouse = project(tmp_path, ours + "  dev: {budget: {monthly: 50, rates: {job_dbu: 1}}}")
    dev = load_settings(Layout(tmp_path)).budget_of("dev")
    assert (dev.kill_at, dev.alerts[0], dev.rates.job_dbu) == (47.5, 25, 1)
    assert str(dev.rates.sql_dbu) == "0.9"
    assert "Budget: prod 200 + dev 50 = USD 250 a month." in lakehouse.weir("check").out
    assert lakehouse.weir("guard", "status", "--json").json["budgets"]["total"] == {"USD": "250"}


@pytest.mark.parametrize("command", ["guard tick", "guard kill", "guard resume", "teardown"])
def test_a_laptop_has_nothing_to_guard(tmp_path, command):
    said = project(tmp_path, "").weir(*command.split())
    assert (said.status, "--env" in said.err) == (2, True)
