import pytest

from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
from lakeweir.project.layout import Layout
from lakeweir.project.settings.environments import DuckDBSettings
from tests.unit.reconcile.statements import CASES, RANDOM, checked


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with DuckDBWarehouse(Layout(tmp_path_factory.mktemp("balance")), DuckDBSettings()) as warehouse:
        return checked(warehouse)


@pytest.mark.parametrize("case", CASES)
def test_a_whole_statement_passes_and_each_gap_has_its_amount(results, case):
    result, (_, gaps) = results[case], CASES[case]
    assert list(result.differences.values()) == gaps
    assert (result.status, result.cause) == (("FAIL", "BALANCE_BREAK") if gaps else ("PASS", None))


def test_any_line_that_is_taken_out_is_missed_however_the_files_run(results):
    found = {case: results[case].status == "FAIL" for case in RANDOM}
    assert found == {case: bool(lost) for case, (_, lost) in RANDOM.items()}


def test_a_gap_names_its_account_and_the_lines_on_either_side(results):
    result = results["the same newest first"]
    assert (result.expected, result.actual) == (15, 8)
    assert result.detail == (
        "in account 0, the balance is 106.00 after 0 row 4 in d (2026-06-01), "
        "and 113.00 before 0 row 3 in d (2026-06-01)"
    )


def test_a_gap_that_quarantined_lines_fill_is_explained(results):
    result = results["quarantined"]
    assert (result.status, result.cause, result.actual) == ("EXPLAINED", "QUARANTINED", 13)


def test_gaps_that_are_too_many_to_list_still_add_up(results):
    differences = results["many"].differences
    assert (len(differences), differences["50 more gaps"]) == (101, 50)
