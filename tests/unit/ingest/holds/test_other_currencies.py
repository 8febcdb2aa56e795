import io

import openpyxl
import pytest

from tests.unit.ingest.files import parquet, workbook
from tests.unit.ingest.values import causes, entity, holds, json_lines, table, unlike

AMOUNT = entity("id: text, amount: money")
HELD = ["OTHER_CURRENCY"]


@pytest.mark.parametrize(
    "files",
    [
        table("amount;currency", "1.00;GBP", "500;JPY"),
        table("x;amount", "eur;1.00"),
        table("amount;Para birimi", "1.00;TRY"),
        table("amount;unit", "1.00;£", "2.00;€"),
        table("amount;unit", "1.00;US Dollar"),
        table("amount;Währung", "1.00;978"),
        table("amount;ccy", "1.00;GBP", "2.00;BTC"),
        table("amount;x", *["1.00;GBP"] * 3000, "2.00;USD", *["1.00;GBP"] * 3000),
        table("amount;x", *["1.00;"] * 3000, "2.00;USD", *["1.00;"] * 3000),
        table("amount;currency;fee", "1.00;GBP;0.10", "2.00;USD;0.20"),
        table("amount;quantity;currency", "1.00;3;EUR", "2.00;4;EUR"),
        table("amount;currency;amount_gbp", "1.00;GBP;1.00", "500;JPY;2.60"),
        table("amount;currency;base_amount;base_currency", "500;JPY;2.60;GBP"),
        table("amount;transaction_id;transaction_currency", "1.00;77;GBP", "500;78;JPY"),
        table("amount;Amount (EUR)", "1.00;", ";2.00"),
        table("amount", "€1.00", "2.00", "3.00"),
        table("amount", "1.00", "2.00 USD", "3.00 USD"),
        json_lines({"amount": 1}, {"amount": 500, "price": {"currency": "jpy"}}),
    ],
    ids=range(18),
)
def test_a_file_that_names_another_currency_is_held(files):
    assert causes(AMOUNT, files) == HELD


@pytest.mark.parametrize(
    "files",
    [
        table("amount;currency", "1.00;GBP", "2.00;gbp", "3.00;£", "4.00;", "5.00;Pound Sterling"),
        table("amount;country", "1.00;GBR", "2.00;CHE", "3.00;MKD", "4.00;USA"),
        table("amount;country;scope;name", "1.00;CHE;ALL;Bob", "2.00;CHE;ALL;Ron"),
        table("amount;product", "1.00;TOP", "2.00;CUP", "3.00;PEN"),
        table("amount;note", "1.00;USD", "2.00;tea", "3.00;cake"),
        table("amount;original_amount;original_currency", "2.60;500;JPY", "1.00;;"),
        table("Originalbetrag;Originalwährung;amount", "500;JPY;2.60"),
        table("amount;Kwota;Waluta", "2.60;500;JPY", "1.00;1.00;GBP"),
        table("amount;Foreign spend;Foreign currency", "2.60;500;JPY", "1.00;;"),
        table("amount;currency;card_currency", "2.60;GBP;JPY"),
        table("amount;fee;fee_currency", "2.60;1.00;USD"),
        table("amount;Amount (EUR)", "1.00;1.17"),
        table("amount", "£1.00", "2.00 GBP", "3.00", "$4.00"),
        table("amount", "1.00", "TBC", "N/A", "12.00 CR"),
    ],
    ids=range(14),
)
def test_a_currency_that_agrees_or_is_only_information_holds_nothing(files):
    assert causes(AMOUNT, files) == []


def test_each_rule_that_the_remedy_names_settles_it():
    text = table("amount;Currency", "500;JPY")
    (hold,) = holds(AMOUNT, text)
    for rule in ("currency: {column: currency}", 'noted_currency: {type: text, from: "currency"}'):
        assert f"`{rule}`" in hold.remedy
    columns = "id: text, amount: money, "
    assert causes(entity(columns + "currency: text", "currency: {column: currency}"), text) == []
    assert causes(entity(columns + "noted_currency: {type: text, from: currency}"), text) == []


@pytest.mark.parametrize(("more", "found"), [("", HELD), ("where: currency = 'GBP'", [])])
def test_declaring_the_column_settles_nothing_unless_a_rule_reads_it(more, found):
    rules = entity("id: text, amount: money, currency: text", more)
    assert causes(rules, table("amount;currency", "500;JPY")) == found


@pytest.mark.parametrize(("fee", "found"), [("USD", HELD), ("eur", [])])
def test_a_new_column_may_name_another_currency_for_one_of_the_amounts(fee, found):
    rules = entity("id: text, ccy: text, amount: money, fee: money", "currency: {column: ccy}")
    assert causes(rules, table("ccy;amount;fee;fee_currency", f"EUR;9.00;1.00;{fee}")) == found


@pytest.mark.parametrize(("header", "found"), [("Amount (EUR)", HELD), ("Amount (GBP)", [])])
def test_a_header_that_is_read_must_not_name_another_currency(header, found):
    rules = entity("id: text, amount: {type: money, from: [amount_eur, amount_gbp]}")
    assert causes(rules, table(header, "1.00")) == found


@pytest.mark.parametrize(("sign", "code", "found"), [("€", "EUR", HELD), ("£", "GBP", [])])
def test_a_sign_in_the_header_or_a_title_names_a_currency(sign, code, found):
    header, plain = f"Amount ({sign})", table("amount", "1.00")
    for files in (
        table(header, "1.00"),
        f"{plain}id;{header}\nb;2.00\n",
        json_lines({header: 1}),
        {"a.parquet": parquet({"id": ["a"], header: [1]})},
        {"a.xlsx": workbook(S=[["id", header], ["a", 1]])},
        f"Währung:;{code}\n{plain}",
        f"All amounts in {sign}\n{plain}",
    ):
        assert causes(AMOUNT, files) == found


@pytest.mark.parametrize("title", ["EUR Holdings Ltd", "Currency rate USD 1.27", "Fees of $5"])
def test_a_title_that_only_mentions_a_currency_holds_nothing(title):
    assert causes(AMOUNT, f"{title}\n{table('amount', '1.00')}") == []


SHEET = [["id", "amount", "abroad"], ["a", 1.5, 2], ["b", 2.5, 3], ["Total", 4, None]]


def formatted(**formats):
    book = openpyxl.load_workbook(io.BytesIO(workbook(June=SHEET)))
    for cell, shown in formats.items():
        book["June"][cell].number_format = shown
    book.save(content := io.BytesIO())
    return {"a.xlsx": content.getvalue()}


@pytest.mark.parametrize(
    ("cell", "shown", "is_held"),
    [
        ("B2", "#,##0.00 [$€-407]", True),
        ("B3", '_-"€"* #,##0.00_-;[Red]-"€"* #,##0.00', True),
        ("B2", "[$USD] 0.00", True),
        ("B2", "[$$-en-US]0.00", True),
        ("B2", "[$£-809]#,##0.00", False),
        ("B2", "[$-409]0.00;[RED]-0.00", False),
        ("B2", "#,##0.00\\ _€", False),
        ("B2", '"$"#,##0.00_);("$"#,##0.00)', False),
        ("C2", "0.00 [$€-407]", False),
        ("B4", "0.00 [$€-407]", False),
    ],
    ids=range(10),
)
def test_an_amount_that_is_formatted_in_another_currency_is_held(cell, shown, is_held):
    assert causes(AMOUNT, formatted(**{cell: shown})) == (HELD if is_held else [])


def test_debits_and_credits_that_only_a_format_tells_apart_are_held():
    debit, credit, signed = '""0.00" Dr"', '""0.00" Cr"', '0.00" Dr";0.00" Cr"'
    assert causes(AMOUNT, formatted(B2=debit, B3=credit)) == ["SCHEMA_DRIFT"]
    assert causes(AMOUNT, formatted(B2=debit, B3=debit, C2=credit)) == []
    assert causes(AMOUNT, formatted(B2=signed, B3=signed)) == []


@pytest.mark.parametrize(
    ("names", "is_held"),
    [
        (["GBP", "EUR"], True),
        (["€ 2026"], True),
        (["Sales (GBP)", "Sales (usd)"], True),
        (["GBP", "June"], False),
        (["CAD licences", "GBP sales"], False),
        (["EUR to GBP"], False),
    ],
)
def test_a_sheet_or_a_file_that_is_named_after_another_currency_is_held(names, is_held):
    sheets = {"a.xlsx": workbook(**dict.fromkeys(names, SHEET))}
    files = {f"{name}.csv": table("amount", "1.50") for name in names}
    expected = {1: "OTHER_CURRENCY"} if is_held else {}
    assert unlike(AMOUNT, sheets) == unlike(AMOUNT, files) == expected


@pytest.mark.parametrize(
    ("title", "is_held"),
    [
        *((t, True) for t in ("Figures in £'000", "Sales (£000s)", "GBP m", "(in thousands)")),
        *((t, True) for t in ("Angaben in Tsd.", "Amounts in pence", "(単位:千円)")),
        *((t, False) for t in ("Payments over £25,000", "Deals over £5m", "Limit 10'000")),
        *((t, False) for t in ("GBP 000123", "GBP main account", "Shops in Thousand Oaks")),
    ],
)
def test_a_title_that_gives_another_unit_is_held(title, is_held):
    found = causes(AMOUNT, f"{title}\n" + table("amount", "1.50", "2.75"))
    assert found == (["OTHER_UNIT"] if is_held else [])


ROWS = table("amount", "1.50", "2.75", "3.10")


@pytest.mark.parametrize(
    ("text", "is_held"),
    [
        (ROWS + "All amounts are in EUR\n", True),
        (ROWS + "Total (USD);7.35\n", True),
        (ROWS + "Total GBP;7.35\n\nid;amount\nx;1.10\ny;2.30\nTotal EUR;3.40\n", True),
        (ROWS + "\nEUR account\nid;amount\nx;1.10\n", True),
        (ROWS + "Total GBP;7.35\n", False),
        (ROWS + "Total CAD licences;7.35\n", False),
        (ROWS + "Payments in USD are converted at the day's rate\n", False),
        (table("usd;amount", "2.00;1.50", "3.00;2.75") + "Total;USD 5.00;4.25\n", False),
    ],
    ids=range(8),
)
def test_a_footer_or_a_total_in_another_currency_is_held(text, is_held):
    assert causes(AMOUNT, text) == (HELD if is_held else [])
