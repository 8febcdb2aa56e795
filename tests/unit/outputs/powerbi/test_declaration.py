import pytest

from lakeweir.core.errors import ConfigError
from tests.unit.outputs.powerbi.cafe import DECLARATION, changed, generated, gold

LAST = "Till cash]\n"


def problems(declaration, tables=None):
    with pytest.raises(ConfigError) as raised:
        generated(declaration, tables)
    return [str(problem) for problem in raised.value.problems]


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("headlines", "headline", 11, "unknown key; did you mean 'headlines'?"),
        ("  cafe:", "  My/Cafe:", 2, "reports.My/Cafe"),
        ("daily_tills]", "daily_tills, weekly]", 3, "is no Gold model with meta.sums"),
        ("daily_tills]", "daily_tills, daily_tills]", 3, "given twice"),
        ("dim_branch:", "dim_brunch:", 5, "did you mean 'dim_branch'?"),
        ("dim_branch:", "fct_order:", 5, "is a summary or a fact"),
        (" latest: valid_from,", "", 5, "needs `latest`: the grain is key, so branch may repeat"),
        ("key: branch, latest: valid_from, ", "", 5, "no summary or fact of this report has"),
        ("show: town", "show: twn", 5, "Gold has no dim_branch.twn; did you mean 'town'?"),
        ("show: town", "show: [town, town]", 5, "shows a column twice"),
        ("Average order", "_", 9, "is the name of a hidden column"),
        ("{balance: daily_tills.cash}", "{}", 7, "give exactly one of"),
        ("daily_tills.cash", "cash", 7, "expected model.column"),
        ("daily_tills.cash", "fct_till.cash", 7, "is no summary of this report"),
        ("daily_tills.cash", "daily_tills.branch", 7, "is varchar"),
        ("[VAT, Revenue]", "[VAT]", 8, "expected two measures"),
        ("[VAT, Revenue]", "[VAT, Revenu]", 8, "did you mean 'Revenue'?"),
        ("[VAT, Revenue]", "[VAT, Tax share]", 8, "is a quotient itself"),
        ("Average order", "TAX SHARE", 9, "is the name of the measure 'Tax share'"),
        ("Average order", "Check result", 9, "is the name of the measure"),
        ("Average order", '"Two\\nlines"', 9, "a name is one line"),
        ("average: [Revenue, Orders]", "sum: daily_tills.cash", 9, "is a balance"),
        ("average: [Revenue, Orders]", "sum: [daily_orders.vat, daily_orders.vat]", 9, "twice"),
        ("average: [Revenue, Orders]", "sum: [daily_orders.vat, daily_orders.guests]", 9, "unlike"),
        ("fct_order.seat", "fct_order.email", 10, "is personal data; to load it, list it"),
        ("fct_order.seat", "fct_order.tags", 10, "which Power BI has no type for"),
        ("fct_order.seat", "daily_orders.guests", 10, "is no fact of this report"),
        (LAST, "Till cash, Nothing]\n", 11, "no measure 'Nothing'"),
        (LAST, "Till cash, revenue]\n", 11, "given twice"),
        (LAST, "Tables served]\n", 11, "must be a measure of summaries by day"),
        (LAST, f"{LAST}    detail_days: 0\n", 12, "greater than or equal to 1"),
        (LAST, f"{LAST}    personal: people.email\n", 12, "is not in this report"),
        (LAST, f"{LAST}    personal: fct_order.mail\n", 12, "did you mean 'email'?"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, line, said):
    (problem,) = problems(changed(old, new))
    assert problem.startswith(f"powerbi.yml:{line}: ")
    assert said in problem


def test_faults_are_reported_together():
    assert len(problems(changed("dim_branch:", "dim:").replace("[VAT,", "[Tax,"))) == 2


def test_a_measure_of_an_amount_with_more_than_four_places_is_refused():
    declaration = changed("      Till", "      Revenue: {sum: daily_orders.revenue}\n      Till")
    found = problems(declaration, gold(revenue_type="decimal(18,6)"))
    assert "7: reports.cafe.measures.Revenue: daily_orders.revenue is decimal(18,6)" in found[0]
    assert "'Revenue' was left out" in problems(DECLARATION, gold(revenue_type="double"))[0]
