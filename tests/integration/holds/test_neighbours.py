"""Corrections, snapshots, re-exports and the verdict, in one project that is run three times."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from tests.lakehouse import Lakehouse

RULES = """
source: books
entities:
  invoice:
    key: id
    currency: {code: EUR}
    where: coalesce(state, '') <> 'void'
    columns: {id: text, amount: money, state: text}
  payment:
    key: id
    version: v
    currency: {code: EUR}
    where: state <> 'void' and state <> 'open'
    columns: {id: text, v: integer, amount: money, state: text}
  stock:
    kind: snapshot
    key: id
    currency: {code: EUR}
    expected: {every: day, until: 2026-03-01}
    columns: {id: text, amount: money}
  wage:
    kind: lines
    files_overlap: false
    currency: {code: EUR}
    expected: {every: day}
    columns: {id: text, amount: money}
"""


def invoices(prefix, count, amount="10.00", *more):
    rows = [f"{prefix}{number},{amount},open" for number in range(count)]
    return "\n".join(["id,amount,state", *rows, *more, ""])


def stock(count):
    return "id,amount\n" + "".join(f"s{number},1.00\n" for number in range(count))


class Stage:
    def __init__(self, books):
        self.said = books.run(status=1)
        self.sums = dict(books.rows("select id[1], sum(amount) from silver.invoice group by 1"))
        self.stock = books.value("select count(*) from silver.stock")
        self.wages = books.value("select sum(amount) from silver.wage")
        self.payments = books.rows("select id, amount from silver.payment order by 1")
        self.open = {a["delivery"]: (a["status"], a["cause"]) for a in self.said["open_deliveries"]}
        self.problems = {problem["cause"]: problem for problem in self.said["problems"]}


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    return Lakehouse(tmp_path_factory.mktemp("books"), RULES)


@pytest.fixture(scope="module")
def stages(books):
    for name in "abcdefg":
        books.drop("invoice", name, invoices(name, 10))
    books.drop("invoice", "early", invoices("h", 2, "3.00"), supersedes="late")
    books.drop("invoice", "drifted", "id,sum,state\ni1,5.00,open\n")
    books.drop("invoice", "as it is", "id,amount,amount,state\nj1,5.00,,open\n")
    books.drop("payment", "p1", "id,v,amount,state\nx,1,50,paid\ny,1,7,open\nz,2,9,paid\nq,1,1,\n")
    books.drop("stock", "monday", stock(20), as_of="2026-03-02")
    books.drop("stock", "sunday", stock(20), as_of="2026-03-01")
    books.drop("wage", "may", "id,amount\nann,30.00\nbo,20.00\n")
    first = Stage(books)

    books.drop("invoice", "a2", invoices("a", 10, "soon"), supersedes="a")
    books.drop("invoice", "b2", invoices("b", 1), supersedes="b")
    books.drop("invoice", "c2", invoices("c", 10, "11.00"), supersedes="c")
    books.drop("invoice", "c3", invoices("c", 10, "12.00"), supersedes="c")
    books.drop("invoice", "d2", invoices("d", 10, "11.00"), supersedes="D")
    books.drop("invoice", "e2", invoices("e", 9, "10.00", "e9,15.00,open"))
    books.drop("invoice", "f2", "id,amount,state\nf0,10.00,void\n")
    books.drop("invoice", "g2", invoices("z", 40), supersedes="g")
    books.drop("invoice", "late", invoices("h", 2, "2.00"))
    books.drop("invoice", "fixed", "id,amount,state\ni1,5.00,open\n", supersedes="drifted")
    books.drop("invoice", "small", invoices("k", 300, "10.00", ",10.00,open", "kx,10.005,open"))
    books.drop("invoice", "large", invoices("l", 300, "10.00", ",900.00,open"))
    books.drop("invoice", "slipped", invoices("m", 300, "10.00", "mx,9,000.00,open"))
    books.drop("invoice", "unread", invoices("n", 300, "10.00", 'nx,"1,09,000.00 CR",open'))
    books.drop("payment", "p2", "id,v,amount,state\nx,2,50,void\ny,2,7,paid\nz,1,9,open\n")
    books.drop("stock", "tuesday", stock(16), as_of="2026-03-03")
    books.drop("stock", "wednesday", stock(5) + stock(5).partition("\n")[2] * 3, as_of="2026-03-04")
    books.drop("stock", "thursday", stock(4), as_of="2026-03-05")
    books.drop("stock", "friday", stock(0), as_of="2026-03-06")
    next_week = datetime.now(UTC) + timedelta(days=7)
    books.drop("stock", "someday", stock(30), as_of=next_week.isoformat())
    books.drop("wage", "june", "id,amount\nann,30.00\nbo,20.00\n")
    books.drop("wage", "july", "id,amount\nann,30.00\nbo,21.00\n")
    for name in ("forgotten.csv", "Thumbs.db"):
        os.utime(books.write(f"landing/{name}", "id,amount\n"), (0, 0))
    books.write("landing/on its way.csv", "id,amount\n")
    second = Stage(books)

    books.drop("invoice", "b3", invoices("b", 10, "20.00"), supersedes="b2")
    for decision in ("retire a2", "release wednesday", "release june", "release e2", "release f"):
        assert books.weir("delivery", *decision.split(), "--reason", "checked").status == 0
    assert books.weir("delivery", "release", "as it is", "--reason", "checked").status == 0
    assert books.weir("deliver", "wage", books.root / "landing/forgotten.csv").status == 0
    return first, second, Stage(books)


def test_a_correction_waits_for_the_delivery_that_it_supersedes(stages):
    assert (stages[0].open["early"], stages[0].sums.get("h")) == (
        ("held", "SUPERSEDES_UNKNOWN"),
        None,
    )
    assert (stages[1].open.get("early"), stages[1].sums["h"]) == (None, 6)
    assert (stages[1].open["d2"], stages[1].sums["d"]) == (("held", "SUPERSEDES_UNKNOWN"), 100)


def test_a_good_delivery_stands_against_an_unreadable_or_a_partial_correction(stages):
    assert stages[1].open["a2"] == stages[1].open["b2"] == ("held", "BAD_REPLACEMENT")
    assert (stages[1].sums["a"], stages[1].sums["b"]) == (100, 100)


def test_retiring_a_held_correction_keeps_the_original_and_correcting_it_replaces_both(stages):
    assert {"a2", "b2", "b3"}.isdisjoint(stages[2].open)
    assert (stages[2].sums["a"], stages[2].sums["b"]) == (100, 200)


def test_two_corrections_of_one_delivery_do_not_both_count(stages):
    assert (stages[1].open["c3"], stages[1].sums["c"]) == (("held", "BAD_REPLACEMENT"), 110)


def test_a_correction_settles_a_delivery_that_was_held_in_landing(stages):
    assert stages[0].open["drifted"] == ("held", "SCHEMA_DRIFT")
    assert ({"drifted", "fixed"} & stages[1].open.keys(), stages[1].sums["i"]) == (set(), 5)


def test_a_release_loads_a_delivery_that_was_held_in_landing(stages):
    assert (stages[1].open["as it is"], stages[1].sums.get("j")) == (("held", "SCHEMA_DRIFT"), None)
    assert (stages[2].open.get("as it is"), stages[2].sums["j"]) == (None, 5)


def test_a_changed_row_without_a_version_names_the_rule_that_settles_it(stages):
    assert stages[1].open["e2"] == stages[1].open["f2"] == ("accepted", "CONFLICTING_EXPORT")
    assert "`version: _as_of`" in stages[1].problems["CONFLICTING_EXPORT"]["detail"]
    assert (stages[1].sums["e"], stages[1].sums["f"]) == (90, 90)


def test_releasing_either_of_two_exports_makes_its_values_stand(stages):
    assert (stages[2].sums["e"], stages[2].sums["f"]) == (105, 100)
    assert {"e2", "f2"}.isdisjoint(stages[2].open)


def test_a_correction_that_shares_no_key_with_what_it_replaces_is_held(stages):
    assert (stages[1].open["g2"], stages[1].sums["g"]) == (("held", "BAD_REPLACEMENT"), 100)


def test_where_judges_a_key_by_its_newest_version(stages):
    assert stages[0].payments == [("x", 50), ("z", 9)]
    assert stages[1].payments == [("y", 7), ("z", 9)]


def test_an_empty_value_that_where_may_be_meant_to_keep_is_not_dropped_in_silence(stages):
    assert stages[0].said["quarantine"]["payment"] == {"AMBIGUOUS_VALUE": 1}


def test_a_short_an_empty_and_a_future_snapshot_close_no_key(stages):
    short, future = ("held", "SHORT_SNAPSHOT"), ("held", "FUTURE_AS_OF")
    days = ("tuesday", "wednesday", "thursday", "friday", "someday")
    assert [stages[1].open.get(day) for day in days] == [None, short, short, short, future]
    assert stages[1].stock == 16


def test_releasing_a_short_snapshot_frees_those_like_it_that_follow(stages):
    assert (stages[2].open.get("thursday"), stages[2].open["friday"][0]) == (None, "held")
    assert stages[2].stock == 4


def test_only_a_person_can_tell_undated_rows_from_a_true_repeat(stages):
    assert (stages[1].open["june"], stages[1].open.get("july")) == (("held", "REPEATED_ROWS"), None)
    assert (stages[1].wages, stages[2].wages) == (101, 151)


def test_over_one_percent_of_rows_or_money_in_quarantine_is_a_problem_and_the_rest_loads(stages):
    (check,) = (c for c in stages[1].said["checks"] if c["check_name"] == "quarantine:invoice")
    named = {place.split()[0] for place in check["differences"]}
    assert named == {"e", "e2", "f", "large", "slipped", "unread"}
    assert [stages[1].sums[each] for each in "klmn"] == [3000] * 4


def test_a_schedule_with_no_day_to_count_from_is_a_problem(stages):
    assert stages[0].problems["NO_FIRST_DAY"]["subject"] == "source_to_file wage.expected"


def test_a_file_without_a_manifest_is_a_problem_after_its_grace_until_it_is_delivered(stages):
    assert stages[1].problems["NO_MANIFEST"]["detail"] == "forgotten.csv"
    assert "NO_MANIFEST" not in stages[2].problems


def test_every_command_gives_the_same_verdict(books, stages):
    problems = stages[2].said["problems"]
    for command in ("status", "reconcile", "run"):
        said = books.weir(command, "--json")
        assert (said.status, said.json["verdict"], said.json["problems"]) == (1, "no", problems)
    exported = books.weir("export", "--silver", "--json").json
    assert (exported["verdict"], len(exported["open_problems"])) == ("no", len(problems))
    assert books.weir("report", "--json").json["problems"] == len(problems)
    held = books.weir("delivery", "list", "--status", "held", "--json").json
    assert {each["delivery"] for each in held} == {"c3", "d2", "g2", "friday", "someday"}


def test_undated_lines_under_a_new_name_are_not_taken_for_a_re_send(books, stages):
    files = [
        books.write(f"{month}.csv", "id,amount\nann,1.00\n") for month in ("may", "may", "june")
    ]
    ids = [books.weir("deliver", "wage", file, "--json").json["delivery"] for file in files]
    assert ids[0] == ids[1] != ids[2]
