"""The parts that need no project."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from lakeweir.guard.enforcement.state import Switch
from lakeweir.guard.estimate.bill import Bill
from lakeweir.guard.estimate.usage import Usage
from lakeweir.guard.ports import Meter
from lakeweir.guard.rule.facts import Facts, Policy
from lakeweir.guard.spend_report import spend_of
from lakeweir.outputs.report.grid import Finding, Mark, calendar_of
from lakeweir.outputs.report.page import figure
from lakeweir.project.settings.budget import Budget, DeclaredBudget

NOW = datetime(2026, 6, 3, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("number", "text"),
    [
        ("12345678901234567890123456789012.345", "12,345,678,901,234,567,890,123,456,789,012.345"),
        ("-1000.50", "−1,000.50"),
        ("-0.00", "0.00"),
        ("1E-12", "0.000000000001"),
    ],
)
def test_a_figure_keeps_every_digit(number, text):
    assert figure(Decimal(number)) == text


def test_years_of_days_are_bounded_and_an_old_failure_still_shows_in_its_month():
    days = [date(2010, 1, 1) + timedelta(days=number) for number in range(730)]
    findings = [Finding("sales", day, Mark.PASS, "") for day in days if day.weekday() != 5]
    findings.append(Finding("sales", date(2010, 2, 9), Mark.FAIL, "short"))
    calendar = calendar_of(["sales", "idle"], findings, days[-1])

    assert (len(calendar.days.columns), calendar.days.earlier) == (40, 689)
    marks = dict(zip(calendar.days.columns, calendar.days.lines["sales"], strict=True))
    assert {cell.mark for day, cell in marks.items() if day.weekday() == 5} == {None}
    by_month = [cell.mark for cell in calendar.months.lines["sales"]]
    assert by_month == [Mark.PASS, Mark.FAIL, *[Mark.PASS] * 22]
    assert {cell.mark for cell in calendar.months.lines["idle"]} == {None}


def test_a_day_after_the_as_of_day_is_not_green_and_can_still_fail():
    marks = Mark.PASS, Mark.PASS, Mark.FAIL
    findings = [Finding("sales", date(2026, 6, n), mark, "") for n, mark in enumerate(marks, 1)]
    cells = calendar_of(["sales"], findings, date(2026, 6, 1)).days.lines["sales"]
    assert [cell.mark for cell in cells] == [Mark.PASS, Mark.LATER, Mark.FAIL]


def facts():
    def by_day(*amounts):
        return {date(2026, 6, n): {Meter.SQL: Decimal(a)} for n, a in enumerate(amounts, start=1)}

    bill = Bill(days=by_day("4.00"), months={date(2026, 6, 1): Decimal(4)}, read_at=NOW)
    usage = Usage.first(NOW).changed(payable=by_day("3.00", "2.00", "1.50"))
    policy = Policy(Budget.of(DeclaredBudget(monthly=Decimal(200))))
    return Facts(NOW, policy, None, bill, usage, Switch())


def test_spend_runs_up_by_day_and_the_bill_stops_where_it_is_known():
    spend = spend_of(facts())
    assert [(day.billed, day.estimated) for day in spend.days] == [(4, 3), (None, 5), (None, 6.5)]
    assert (spend.spend, spend.simulated, spend.doubts) == (7.5, None, ())
    assert (spend.billed, spend.unbilled) == (4, 3.5)


def test_a_bill_that_cannot_be_read_is_not_zero():
    spend = spend_of(replace(facts(), bill=Bill(failing_since=NOW)))
    assert (spend.billed, {day.billed for day in spend.days}) == (None, {None})
    assert "cannot be read" in spend.doubts[0]
