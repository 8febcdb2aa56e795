import re

import pytest
import yaml

from lakeweir.core.errors import UsageError


@pytest.fixture
def asked(rules):
    """The flags that a script is told to add."""

    def asked(*arguments, **options):
        try:
            rules(*arguments, **options)
        except UsageError as error:
            return sorted(set(re.findall(r"--(?!no-)[a-z-]+", str(error))))
        return []

    return asked


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("amount,note\n12.50,a", ["--currency"]),
        ("amount,note\n$12.50,a", ["--currency"]),
        ("amount,note\n£12,a", []),
        ("amount,note\n12.50 CHF,a", []),
        ("Amount (EUR),note\n12.50,a", []),
        ("amount,currency\n1250,GBP", ["--minor-units"]),
        ("amount,fee,currency\n12.50,0,GBP", []),
        ("amount,fee,currency\n12.50,30,GBP", ["--minor-units"]),
        ("amount,currency\n" + "1250,GBP\n" * 30 + "12.5,GBP", ["--minor-units"]),
        ("amount;currency\n1.250;EUR", ["--decimal-mark"]),
        ("amount;currency\n1.250;EUR\n3,50;EUR", []),
        ("day,note\n03/04/2026,a", ["--date-order"]),
        ("day,note\n03/04/2026,a\n25/04/2026,b", []),
        ("day,note\n04/25/2026,a\n25/04/2026,b", ["--date-order"]),
        ("day,note\n25/04/26,a", ["--date-order"]),
        ("at,note\n2026-06-09 10:00 CST,a", ["--zone"]),
        ("day,amount\n03/04/2026,1250", ["--currency", "--date-order", "--minor-units"]),
    ],
)
def test_it_asks_for_all_that_the_file_does_not_say_and_for_nothing_else(asked, content, flags):
    assert asked(content) == flags


@pytest.mark.parametrize(
    ("currency", "answer", "options"),
    [
        ("GBP", "yes", {"minor_units": True}),
        ("KWD", "yes", {"minor_units": True, "scale": 3}),
        ("GBP", "no", {}),
    ],
)
def test_the_answer_decides_the_units(rules, currency, answer, options):
    column = rules("amount,note\n1250,a", currency=currency, minor_units=answer)["columns"][
        "amount"
    ]
    assert column == {"type": "money", "required": True} | options


def test_minor_units_for_amounts_with_decimals_are_refused(rules):
    with pytest.raises(UsageError, match="no money column holds whole numbers"):
        rules("amount,note\n12.50,a", currency="GBP", minor_units="yes")


def test_one_answer_is_not_taken_for_amounts_in_a_file_of_several_currencies(rules):
    content = "price,total,currency\n1.00,3.00,GBP\n2.00,,\n4.00,4.00,EUR"
    entity = rules(content, currency="GBP")
    assert entity["currency"] == {"column": "currency"}
    assert "currency" not in entity["columns"]["price"]


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("Otot,Panot\n10.00,\n,4.00", ["--amount"]),
        ("Otot,Panot\n10.00,\n3.00,", ["--amount"]),
        ("Kpl,Hinta\n2,1.50", ["--amount"]),
        ("Qty,Price,Discount\n2,1.50,0.10", ["--amount"]),
        ("Amount (USD),Amount (EUR)\n5.00,4.00", ["--amount"]),
        ("Amount,Note\n1.2E+03,a", ["--amount"]),
        ("T/J,Amount\nT,10.00\nJ,4.00", ["--money-out"]),
        ("Amount,Is Debit\n10.00,true\n4.00,false", ["--money-out"]),
        ("Type,Amount\nDeposit,10.00\nWithdrawal,4.00\nFee,1.00", ["--money-out"]),
        ("Type,Amount\nDirect Debit,10.00\nBank Credit,4.00", ["--money-out"]),
        ("Payment Type,Amount\nCredit,10.00\nDebit,4.00", ["--money-out"]),
        ("Amount,Balance\n10.00,110.00\n4.00,106.00\n7.00,113.00", ["--money-out"]),
        ("Region,Amount\nN,10.00\nS,4.00", []),
        ("Type,Amount\nFee,-1.00\nWithdrawal,-4.00\nDeposit,9.00", []),
        ("Subtotal,Tax,Tip,Total\n10.00,1.00,1.00,12.00", []),
        ("Name,Price,Stock\nMug,2.50,4", []),
    ],
)
def test_it_asks_where_the_amount_or_its_sign_cannot_be_told(asked, content, flags):
    assert asked(content, currency="GBP") == flags


@pytest.mark.parametrize(
    ("content", "answers", "compute"),
    [
        (
            "Otot,Panot\n10.00,\n,4.00",
            {"amount": "Panot - Otot"},
            "coalesce(panot, 0) - coalesce(otot, 0)",
        ),
        ("Kpl,Hinta\n2,1.50", {"amount": "kpl*hinta"}, "kpl * hinta"),
        ("Shop,Amount\nInn,1.50", {"amount": "-amount"}, "-amount"),
        (
            "T/J,Amount\nit's,10.00\nJ,4.00",
            {"money_out": "T/J=it's"},
            "case when t_j in ('it''s') then -amount else amount end",
        ),
    ],
)
def test_the_answer_decides_the_amount(proposal, content, answers, compute):
    proposed = proposal(content, currency="GBP", **answers)
    columns = yaml.safe_load(proposed.rules)["entities"]["payment"]["columns"]
    assert columns[proposed.amount]["compute"] == compute


def test_yen_have_no_minor_units_to_ask_about(asked):
    assert asked("amount,currency\n1250,JPY") == []


def dated(header, *rows):
    return "\n".join((header, *(f"2026-05-{day + 13};{row}" for day, row in enumerate(rows))))


LATVIAN = dated("Datums;Summa;Statuss", "-4.50;Izpildīts", "-3.00;Rezervēts")


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (LATVIAN, ["--leave-out"]),
        (dated("Data;Kwota;Status", "-4.50;Zaksięgowana", "-3.00;W trakcie"), ["--leave-out"]),
        (dated("Data;Kwota;Status", "-4.50;Zaksięgowana", "-3.00;Blokada"), []),
        (dated("Date;Amount;Status", "4.50;Paid", "3.00;Disputed"), []),
        (dated("Data;Valor;Estado", "-4.50;Bahia", "-3.00;Ceará"), []),
        (dated("Datum;Iznos;Smjer", "4.50;Isplata", "9.00;Uplata", "1.00;Uplata"), ["--money-out"]),
        ("Tag;Betrag\noffen;-3.00\n2026-05-14;-4.50\n2026-05-13;9.00", ["--leave-out"]),
        (dated("Datum;Zahlungsart;Betrag", "Bar;4.50", "Karte;9.00", "Karte;1.00"), []),
        (dated("Datum;Iznos;Smjer", "4.50;I"), ["--money-out"]),
        (dated("Datum;Iznos;Opis", "4.50;Kruh", "9.00;Sir", "1.00;Sol"), []),
        (dated("Date;Amount;Flow", "4.50;In", "9.00;Out", "1.00;Neutral"), ["--money-out"]),
    ],
)
def test_words_that_are_not_known_are_asked_about(asked, content, flags):
    assert asked(content, currency="EUR") == flags


def test_dated_numbers_under_unknown_headers_may_be_money(asked):
    assert asked(dated("Tarehe;Maelezo;Kiasi", "Duka;450", "Basi;80")) == ["--amount"]
    assert asked(dated("Day;Page;Visitors", "Home;450", "Help;80")) == []


def test_the_answer_decides_which_rows_count(rules):
    entity = rules(LATVIAN, currency="EUR", leave_out="Statuss=Rezervēts")
    assert entity["where"].startswith("lower(coalesce(statuss, '')) not in ('rezervēts'")
    assert entity["columns"]["statuss"]["allowed"] == ["Izpildīts", "Rezervēts"]
    assert "where" not in rules(LATVIAN, currency="EUR", leave_out="none")
    with pytest.raises(UsageError, match="no row of statuss has 'Rezervets'"):
        rules(LATVIAN, currency="EUR", leave_out="Statuss=Rezervets")


def test_one_status_that_is_not_known_is_the_only_one_allowed(rules):
    entity = rules(dated("Datums;Summa;Statuss", "-4.50;Izpildīts"), currency="EUR")
    assert entity["columns"]["statuss"]["allowed"] == ["Izpildīts"]


def test_a_word_in_the_place_of_a_date_does_not_bar_the_dates(rules):
    content = "Tag;Betrag\noffen;-3.00\n2026-05-14;-4.50"
    columns = rules(content, currency="EUR", leave_out="tag_status=offen")["columns"]
    assert columns["tag_status"] == {"type": "text", "from": "tag"}


def test_a_header_gives_the_side_that_the_sample_lacks(rules):
    entity = rules(dated("Tarih;Tutar;B/A", "4.50;B"), currency="TRY", money_out="b_a=B")
    assert entity["columns"]["b_a"]["allowed"] == ["A", "B"]


def test_the_question_shows_values_and_the_column_that_is_empty_so_far(rules):
    with pytest.raises(UsageError, match=r"column_3 \(45.20\), .* may come in column_4"):
        rules("2026-05-14,Inn,45.20,,954.80", currency="CAD")


def test_of_two_sides_without_signs_it_asks_only_which_is_which(rules):
    with pytest.raises(
        UsageError, match="--amount column_3-column_4 or --amount column_4-column_3"
    ):
        rules("2026-05-14,Inn,45.20,\n2026-05-15,Pay,,9.10", currency="CAD")


def test_the_only_number_of_a_dated_file_without_a_header_is_its_amount(asked):
    assert asked("2026-05-14,Inn,780\n2026-05-15,Bus,4000") == ["--currency", "--minor-units"]


def test_a_status_is_told_by_its_few_words_where_its_header_is_not_known(asked):
    rows = "Duka;-4.50;Imekamilika", "Kazi;9.00;Imekamilika", "Basi;-1.00;Inasubiri"
    assert asked(dated("Tarehe;Maelezo;Kiasi;Hali", *rows), currency="KES") == ["--leave-out"]
    kinds = "Duka;-4.50;Kadi", "Kazi;9.00;Mshahara", "Basi;-1.00;Kadi"
    assert asked(dated("Tarehe;Maelezo;Kiasi;Aina", *kinds), currency="KES") == []


def test_one_large_deposit_is_no_id(rules):
    content = dated(
        "年月日;お引出し;お預入れ;残高", ";250000;350000", "2500;;347500", "780;;346720"
    )
    columns = rules(content, currency="JPY")["columns"]
    assert columns["amount"]["compute"] == 'coalesce("お預入れ", 0) - coalesce("お引出し", 0)'


def test_a_count_without_a_header_is_no_flag(proposal):
    content = "2026/05/14,Inn,780,\uff11\n2026/05/15,Bus,4000,\uff11"
    assert proposal(content, currency="JPY", amount="column_3").amount == "column_3"


def test_a_date_without_marks_needs_no_header(rules):
    entity = rules("20260514,Inn,-4.50\n20260515,Bus,-1.10", currency="EUR")
    assert entity["columns"]["column_1"]["type"] == "date"


@pytest.mark.parametrize(("amount", "code"), [("-4,50 TL", "TRY"), ("-4,50 ₽", "RUB")])
def test_a_sign_of_one_currency_names_it(rules, amount, code):
    assert rules(dated("Tarih;Tutar", amount))["currency"] == {"code": code}
