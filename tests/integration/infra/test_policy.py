"""Each rule under `policy/` holds in dev and in prod, and fails on each of its broken copies."""

from copy import deepcopy

import pytest

from lakeweir.project.layout import Layout
from lakeweir.project.load import load_settings
from tests.integration.cloud.harness import Services
from tests.integration.infra.azure import AZURE_STACKS
from tests.integration.infra.policy import (  # noqa: F401 (importing them registers their rules)
    of_separation,
    of_the_catalog,
    of_the_foundation,
    of_the_functions,
    of_the_second_line,
    of_the_source,
    of_the_workspace,
)
from tests.integration.infra.policy.breaking import RULES
from tests.integration.infra.policy.estate import Estate, planned
from tests.integration.infra.policy.needs import Needs
from tests.integration.infra.policy.source import Source

BREAKAGES = {
    f"{rule.__name__}-{number}": (rule, breakage)
    for rule, breakages in RULES.items()
    for number, breakage in enumerate(breakages, 1)
}


@pytest.fixture(scope="module")
def needs(tmp_path_factory):
    with Services.started(tmp_path_factory.mktemp("services")) as services:
        return Needs.observe(tmp_path_factory.mktemp("needs"), services)


@pytest.fixture(scope="module")
def estates(plans, needs):
    dev, prod = (
        [each for stack in AZURE_STACKS for each in planned(stack, plans[name, stack])]
        for name in ("dev", "prod")
    )
    shared = load_settings(Layout(plans.project)), Source.read(), needs
    return {"dev": Estate("dev", *shared, dev, prod), "prod": Estate("prod", *shared, prod, dev)}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.__name__)
def test_it_holds_that(estates, rule):
    for estate in estates.values():
        rule(estate)


@pytest.mark.parametrize(("rule", "breakage"), BREAKAGES.values(), ids=BREAKAGES)
def test_a_broken_copy_fails_the_rule_that(estates, rule, breakage):
    broken = deepcopy(estates["prod"])
    breakage(broken)
    with pytest.raises(AssertionError):
        rule(broken)
