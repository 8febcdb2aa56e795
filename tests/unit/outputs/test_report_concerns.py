"""The order of the report's list, and its currencies."""

from decimal import Decimal

from lakeweir.outputs.report.first_screen.concerns import Concern, arranged
from lakeweir.outputs.report.mask import currency
from lakeweir.outputs.report.money import Money


def concern(amount, code, *, is_open_ended=False):
    return Concern(Money(Decimal(amount), code), is_open_ended, "", "", "")


def amounts(concerns):
    return [each.money.amount for each in concerns]


def test_each_currency_adds_up_and_folds_only_its_smallest_sums():
    found = arranged([concern(2, "CAD"), *(concern(n, "GBP") for n in range(1, 8))], ())
    pounds, dollars = found.currencies
    assert (amounts(pounds.in_view), amounts(pounds.folded)) == ([7, 6, 5, 4, 3], [2, 1])
    assert (amounts(dollars.in_view), dollars.folded) == ([2], ())
    assert found.in_doubt == [Money(Decimal(28), "GBP"), Money(Decimal(2), "CAD")]
    assert pounds.folded_money == (Money(Decimal(3), "GBP"),)


def test_what_may_put_more_in_doubt_is_never_folded():
    unknown = [Concern(None, True, "", "", "")] * 20
    sums = [concern(n, "GBP", is_open_ended=n == 2) for n in range(1, 10)]
    found = arranged([*sums, *unknown], ())
    assert found.open_ended == [*unknown, sums[1]]
    assert amounts(found.currencies[0].folded) == [1]


def test_a_mistyped_code_does_not_pass_for_a_currency():
    assert currency("GPB") == currency(currency("GPB")) == "GPB (not a known currency)"
    assert [currency(code) for code in ("GBP", "EUR+GBP", "Ann")] == ["GBP", "EUR+GBP", "•••"]
