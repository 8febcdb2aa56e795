"""Invoices against a bank statement: several keys on a line, allocations, details and coverage."""

from decimal import Decimal

import pytest

from tests.lakehouse import Lakehouse

RULES = r"""
source: shop
entities:
  invoice:
    key: id
    currency: {code: GBP}
    columns: {id: text, customer: text, day: date, total: money}
  bank:
    key: line
    currency: {code: GBP}
    columns: {line: integer, text: text, day: date, paid_in: money, paid_out: money}
business_checks:
  paid:
    ours: {from: silver.invoice, key: id, amount: total, currency: GBP, day: day, show: customer}
    theirs:
      from: silver.bank
      where: paid_in is not null
      key: {column: text, extract: 'INV (\d+)'}
      amount: paid_in
      currency: GBP
      day: day
      show: [text]
    due: {days: 1}
"""
INVOICES = "id,customer,day,total\n1,Ash,2026-06-01,100\n2,Ash,2026-06-02,80\n"
BANK = "line,text,day,paid_in,paid_out\n"


def open_books(root, lines, rules=RULES):
    books = Lakehouse(root, rules)
    books.drop("invoice", "i", INVOICES)
    books.drop("bank", "b", BANK + lines)
    books.result = books.weir("run", "--json").json
    return books


def still_open(books):
    return dict(books.rows("select item_key, amount from ops.reconciliation_breaks"))


def match(books, *words):
    (transfer,) = (key for key in still_open(books) if "without a key" in key)
    return books.weir("break", "match", "paid", transfer, *words, "--reason", "remittance")


@pytest.mark.parametrize("due", ["due: {days: 1}", ""], ids=["with due", "booked alike"])
@pytest.mark.parametrize(
    ("lines", "left"),
    [
        ("1,INV 1 and INV 2,2026-06-02,180,", {}),
        ("1,INV 1 and INV 2,2026-06-02,130,", {"2": 50}),
        ("1,INV 2 and INV 1,2026-06-02,130,", {"1": 50}),
        ("1,INV 1 and INV 2,2026-06-02,200,", {"1": -20}),
        ("1,INV 1 not INV 2,2026-06-01,100,", {"2": 80}),
        ("1,INV 1 INV 1,2026-06-02,180,", {"1": -80, "2": 80}),
        ("1,INV 9 and INV 2,2026-06-02,80,", {"1": 100}),
        ("1,INV 1,2026-06-01,100,\n2,INV 1 and INV 2,2026-06-02,30,", {"2": 50}),
        ("1,INV 1,2026-06-01,150,\n2,INV 1 and INV 2,2026-06-02,30,", {"1": -50, "2": 50}),
    ],
)
def test_a_line_settles_the_keys_that_it_names_in_order(tmp_path, due, lines, left):
    books = open_books(tmp_path, lines + "\n", RULES.replace("due: {days: 1}", due))
    assert still_open(books) == left
    (check,) = (each for each in books.result["checks"] if each["check_name"] == "paid")
    assert Decimal(check["expected"]) - Decimal(check["actual"]) == sum(left.values())


@pytest.fixture(scope="module")
def part_paid(tmp_path_factory):
    return open_books(tmp_path_factory.mktemp("part"), "1,ASH LTD,2026-06-03,130,\n")


@pytest.fixture
def books(part_paid, tmp_path):
    return part_paid.copy_to(tmp_path / "books")


@pytest.mark.parametrize(
    ("words", "left"),
    [
        (("2", "1"), {"2": 50}),
        (("1",), {"1": -30, "2": 80}),
        (("1", "2", "--allocate", "2=80"), {"1": 50}),
        (("1", "2", "--allocate", "1=90", "--allocate", "2=40"), {"1": 10, "2": 40}),
    ],
)
def test_a_part_payment_leaves_the_rest_on_the_right_invoice(books, words, left):
    assert match(books, *words).status == 0
    books.run(status=1)
    assert still_open(books) == left


def test_the_rest_closes_when_it_is_paid_and_an_allocation_lapses_with_its_payment(books):
    match(books, "1", "2")
    books.drop("bank", "c", BANK + "2,INV 2,2026-06-04,50,\n")
    books.run()
    assert still_open(books) == {}
    books.weir("delivery", "retire", "b", "--reason", "sent by mistake")
    books.run(status=1)
    assert still_open(books) == {"1": 100, "2": 30}


@pytest.mark.parametrize(
    ("allocations", "why"),
    [
        (["1=100.01"], "does not fit"),
        (["1=10.005"], "does not fit"),
        (["3=5"], "not in the match"),
        (["1=ten"], "expected a key and an amount"),
        (["1=100", "2=80"], "More is allocated"),
    ],
)
def test_an_allocation_that_cannot_be_is_refused(books, allocations, why):
    said = match(books, "1", "2", *(f"--allocate={each}" for each in allocations))
    assert (said.status, why in said.err) == (2, True)


def test_breaks_are_listed_with_the_columns_that_their_sides_show(part_paid):
    assert "ASH LTD" in part_paid.weir("break", "list").out
    listed = {
        each["amount"]: each["lines"] for each in part_paid.weir("break", "list", "--json").json
    }
    assert listed["80.00"] == [
        {"side": "ours", "place": "i.csv row 3 in i", "show": {"customer": "Ash"}}
    ]
    assert listed["-130.00"][0]["show"] == {"text": "ASH LTD"}


def test_a_column_to_show_that_the_table_lacks_is_named(tmp_path):
    books = open_books(tmp_path, "", RULES.replace("show: customer", "show: custmer"))
    assert "did you mean 'customer'?" in books.result["problems"][0]["detail"]


SETTLED = "1,INV 1,2026-06-02,100,\n2,INV 2,2026-06-02,80,\n"
AGAIN = """  large:
    ours: {from: silver.invoice, key: id, amount: total, currency: GBP, day: day}
    theirs:
      {from: silver.bank, where: paid_in > 50, key: line, amount: paid_in, currency: GBP, day: day}
"""


@pytest.mark.parametrize(
    ("lines", "more", "cause", "detail", "declared"),
    [
        (
            "3,LOAN,2026-06-03,,9000\n",
            "",
            "IN_NO_CHECK",
            "1 line is in no check, with 9,000.00 of paid_out; the first is b.csv row 4 in b",
            "text = 'LOAN'",
        ),
        ("", AGAIN, "IN_TWO_CHECKS", "2 lines are in more than one check, with 180.00", "true"),
    ],
    ids=["in none", "in two"],
)
def test_lines_in_no_check_or_in_two_fail_until_the_rules_say_what_they_are(
    tmp_path, lines, more, cause, detail, declared
):
    books = open_books(tmp_path, SETTLED + lines, RULES + more)
    (problem,) = books.result["problems"]
    assert (problem["cause"], problem["detail"][: len(detail)]) == (cause, detail)
    assert detail in books.weir("explain", "bank.coverage").out.replace("\n", " ")
    (file,) = (books.root / "rules").iterdir()
    file.write_text(f'{RULES}{more}coverage:\n  silver.bank: {{known: "{declared}"}}\n')
    assert books.run()["verdict"] == "yes"


def test_coverage_of_a_table_that_no_check_reads_is_an_error(tmp_path):
    books = Lakehouse(tmp_path, RULES + "coverage: {silver.banks: {fees: 'true'}}")
    assert "did you mean 'silver.bank'?" in books.weir("check").err
