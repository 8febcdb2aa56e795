"""Rules that do not say whether files overlap. Each story has a year to itself."""

import pytest

from tests.integration.holds.test_lines import as_csv
from tests.lakehouse import Lakehouse

RULES = """
source: books
entities:
  bank:
    kind: lines # bank
    currency: {code: EUR}
    columns: {day: date, text: text, amount: money, account: text}
  pay:
    kind: lines # pay
    currency: {column: currency}
    columns: {name: text, amount: money, currency: text}
"""
UNDECIDED = "OVERLAP_UNDECIDED"
# The files, which is held and why, and the sum while the rule is open and once it is true.
STORIES = {
    "other days": (["1 a 1; 2 b 2", "3 a 1; 4 b 2"], {}, 6, 6),
    "a day that both have, and no line": (["1 a 1; 5 b 2", "5 c 4; 9 d 8"], {}, 15, 15),
    "a repeat inside a file": (["1 a 1; 1 a 1", "2 b 2"], {}, 4, 4),
    "two accounts": (["1 fee 1 x; 2 fee 2 x", "1 fee 1 y; 2 fee 2 y"], {}, 6, 6),
    "the same bytes": (["1 a 1; 2 b 2"] * 2, {}, 3, 3),
    "one shared line": (["1 a 1; 5 b 2", "5 b 2; 9 c 4"], {1: UNDECIDED}, 3, 7),
    "the shorter comes first": (["2 b 2", "1 a 1; 2 b 2; 3 c 4"], {0: UNDECIDED}, 7, 7),
    "a chain": (["1 a 1; 2 b 2", "2 b 2; 3 c 4", "3 c 4; 4 d 8"], {1: UNDECIDED}, 15, 15),
    "a reworded line": (["1 a 1; 5 card 2", "5 shop 2; 9 b 4"], {1: "OVERLAP_MISMATCH"}, 3, 3),
}
YEARS = dict(enumerate(STORIES.values(), start=2001))
MONTHS = 24


def payroll(month):
    """The first two months are the shortest, and so the last that pairs of files would compare."""
    extra = "".join(f"Temp {month}-{n},1.00,EUR\n" for n in range(1 + (month > 1)))
    return f"name,amount,currency\nAnn,100.00,EUR\n{extra}"


def held(said, entity):
    return {e["delivery"]: e["cause"] for e in said["open_deliveries"] if e["entity"] == entity}


def sums(lakehouse):
    return dict(lakehouse.rows("select year(day), sum(amount) from silver.bank group by 1"))


def answer(lakehouse, **answers):
    (path,) = lakehouse.root.glob("rules/*.yml")
    for entity, overlap in answers.items():
        path.write_text(path.read_text().replace(f"# {entity}", f"\n    files_overlap: {overlap}"))


@pytest.fixture(scope="module")
def still_open(tmp_path_factory):
    """Each story's first file comes in a run of its own, so that what is remembered is used."""
    lakehouse = Lakehouse(tmp_path_factory.mktemp("open"), RULES)
    for year, (files, *_) in YEARS.items():
        lakehouse.drop("bank", f"{year}-0", as_csv(year, files[0]))
    lakehouse.drop("pay", "m00", payroll(0))
    lakehouse.run()
    for year, (files, *_) in YEARS.items():
        for at, lines in enumerate(files[1:], start=1):
            lakehouse.drop("bank", f"{year}-{at}", as_csv(year, lines))
    for month in range(1, MONTHS):
        lakehouse.drop("pay", f"m{month:02}", payroll(month))
    return lakehouse, lakehouse.run(status=1)


@pytest.mark.parametrize("year", YEARS, ids=STORIES)
def test_a_delivery_is_held_only_where_the_answer_matters(still_open, year):
    lakehouse, said = still_open
    _, causes, total, _ = YEARS[year]
    found = {int(d[5:]): cause for d, cause in held(said, "bank").items() if d[:4] == str(year)}
    assert (found, sums(lakehouse)[year]) == (causes, total)


def test_a_line_that_many_files_have_counts_in_one(still_open):
    lakehouse, said = still_open
    assert held(said, "pay") == {f"m{month:02}": UNDECIDED for month in range(1, MONTHS)}
    assert lakehouse.value("select sum(amount) from silver.pay") == 101


def test_the_hold_gives_both_rules_with_their_totals(still_open):
    (problem,) = (p for p in still_open[1]["problems"] if p["subject"] == "pay m01 is held")
    assert "m01.csv has lines, such as row 2, in common with m00.csv" in problem["detail"]
    assert "`files_overlap: true`, which gives 47 rows, with 146.00 EUR" in problem["detail"]
    assert "`files_overlap: false`, which gives 70 rows, with 2,446.00 EUR" in problem["detail"]


def test_an_answer_loads_what_was_held_and_needs_no_confirmation(still_open, tmp_path):
    lakehouse = still_open[0].copy_to(tmp_path / "copy")
    # Its name sorts first, so its line takes the place of the one in Silver.
    lakehouse.drop("bank", "0-again", as_csv(2001, "4 b 2"))
    answer(lakehouse, bank="true", pay="false")
    said = lakehouse.run(status=1)
    assert [problem["subject"] for problem in said["problems"]] == ["bank 2009-1 is held"]
    assert sums(lakehouse) == {year: story[3] for year, story in YEARS.items()}
    assert lakehouse.value("select sum(amount) from silver.pay") == 2446


def test_lines_that_were_released_do_not_leave_unconfirmed(still_open, tmp_path):
    lakehouse = still_open[0].copy_to(tmp_path / "copy")
    lakehouse.weir("delivery", "release", "bank", "2006-1", "--reason", "two payments")
    lakehouse.run(status=1)
    assert sums(lakehouse)[2006] == 9
    answer(lakehouse, bank="true")
    assert "rule_change" in str(lakehouse.run(status=1)["problems"])
    assert sums(lakehouse)[2006] == 9
