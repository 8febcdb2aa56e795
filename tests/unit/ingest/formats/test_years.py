"""A time that stands for "unknown" or "never" is refused wherever days are counted from it."""

import pytest

from tests.unit.ingest.dock import ACCEPTED, GOOD

FAR_OFF = ["0001-01-01T00:00:00Z", "1899-12-30", "2200-01-01", "9999-12-31T23:59:59Z"]
REFUSAL = "expected a year from 1900 to 2199"


@pytest.mark.parametrize("as_of", FAR_OFF)
def test_a_delivery_from_a_far_off_year_is_rejected(dock, as_of):
    dock.drop("payment", "1", GOOD, as_of=as_of)
    attempt = dock.attempt()
    assert (attempt.cause, f"as_of: {REFUSAL}" in attempt.detail) == ("BAD_MANIFEST", True)


@pytest.mark.parametrize("as_of", ["1900-01-01T00:00:00+14:00", "2199-12-31T23:59:59-12:00"])
def test_the_first_and_the_last_year_are_accepted(dock, as_of):
    dock.drop("payment", "1", GOOD, as_of=as_of)
    assert dock.verdict() == ACCEPTED


@pytest.mark.parametrize("as_of", FAR_OFF)
def test_no_command_works_as_of_a_far_off_year(dock, as_of):
    for command in (["run"], ["deliver", "payment", dock.write("a.csv", GOOD)]):
        said = dock.weir(*command, "--as-of", as_of)
        assert (said.status, f"--as-of: {REFUSAL}" in said.err) == (2, True)


def test_deliveries_cannot_be_expected_since_a_far_off_year(dock):
    dock.change_rules("file: {}", "expected: {every: day, since: 0001-01-01, until: 9999-12-31}")
    (problem,) = dock.weir("run").err.splitlines()
    assert f"expected.since: {REFUSAL}" in problem
