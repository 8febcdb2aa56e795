import gzip
import io

import openpyxl
import pytest
import yaml

from lakeweir.core.errors import DataError, UsageError


def kind_of(column):
    return column if isinstance(column, str) else column["type"]


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("Qty", ["1", "20"], "integer"),
        ("Customer ID", ["17850", "12"], "text"),
        ("Customer ID", ["17850.0", "12.0"], "integer"),
        ("Branch", ["007", "12"], "text"),
        ("Sort Code", ["11-22-33", "01-02-03"], "text"),
        ("Link", ["ORD-2201", "ALL-7"], "text"),
        ("Tax Rate", ["0.20", "0.05"], "decimal"),
        ("Unit Price", ["2.5", "3"], "money"),
        ("Amount Paid", ["2.50", "oops", "3.00"], "money"),
        ("Rent", ["£5", "£7"], "money"),
        ("Refund Reason", ["late", "broken"], "text"),
        ("Country", ["NO", "no"], "text"),
        ("Shipped", ["Yes", "no"], "boolean"),
        ("Is Gift", ["0", "1"], "boolean"),
        ("Day", ["9 Jun 2026", "2026/06/10"], "date"),
        ("Day", ["2026-06-09 00:00:00", "2026-06-10"], "date"),
        ("Booking Date", ["20260609", "20260610"], "date"),
        ("Seen", ["2026-06-09T14:05:00Z", "9 June 2026 2:05 PM"], "timestamp"),
        ("Created", ["1781079300123", "1781079400123"], "timestamp"),
        ("Visitors", ["1781079300", "981079400"], "integer"),
        ("Beleg", ["700100", "700101"], "text"),
        ("InvoiceNo", ["7", "12"], "text"),
        ("Seat", ["12C", "14D"], "text"),
        ("Exchange Rate", ["1", "1"], "decimal"),
    ],
)
def test_a_type_follows_from_the_values_and_the_name(rules, header, values, kind):
    lines = [f"{header},other", *(f"{value},x" for value in values)]
    column, _ = rules("\n".join(lines), currency="GBP", amount="none")["columns"].values()
    assert kind_of(column) == kind


@pytest.mark.parametrize(
    ("content", "key", "version"),
    [
        ("note,id\na,1\nb,2\nb,2", ["id"], None),
        ("note,Payment No\na,1\nb,2", ["payment_no"], None),
        ("id,updated_at\n1,2026-06-09 10:00\n1,2026-06-09 11:00", ["id"], "updated_at"),
        ("order_no,line,qty\n1,1,5\n1,2,5", ["order_no", "line"], None),
        ("id,created_at\n1,2026-06-09 10:00\n1,2026-06-09 11:00", None, None),
        ("id,updated_by\n1,7\n1,8", None, None),
        ("customer_id,note\n1,a\n2,b", None, None),
        ("id,note\n1,a\n,b", None, None),
        (
            "op,at,n\nI,2026-06-09 10:00,1\nU,2026-06-09 11:00,1\nI,2026-06-09 11:00,2",
            ["n"],
            "at",
        ),
    ],
)
def test_a_key_is_the_row_s_own_id_and_otherwise_rows_are_lines(rules, content, key, version):
    entity = rules(content)
    assert (entity.get("key"), entity.get("version")) == (key, version)
    assert entity["kind"] == ("events" if key else "lines")


@pytest.mark.parametrize("header", ["Operation", "Type"])
def test_a_debit_is_not_taken_for_a_delete(rules, header):
    entity = rules(f"id,{header},Amount\n1,C,5.00\n2,D,2.00", currency="GBP")
    assert "deleted_when" not in entity
    assert "signed_amount" in entity["columns"]


def test_amounts_that_would_not_be_read_are_not_left_as_text_unmarked(proposal):
    proposed = proposal("Amount,x\n1.2E+03,a", amount="none")
    guesses = {guess.about: guess.why for guess in proposed.guesses}
    assert guesses["columns.amount"].startswith("named like money")


def test_flags_overrule_the_key_and_what_is_money(rules):
    content = "id,Stake,Total\n1,2.5,3.00\n2,4,1.00"
    entity = rules(content, key=[], money=["STAKE"], currency="eur")
    assert (entity["kind"], entity["currency"]) == ("lines", {"code": "EUR"})
    assert [kind_of(column) for column in entity["columns"].values()] == [
        "text",
        "money",
        "decimal",
    ]
    with pytest.raises(UsageError, match="--key: the file has no column 'stak'; did you mean"):
        rules(content, key=["stak"], currency="EUR")


def test_a_line_of_totals_needs_no_option_and_does_not_decide_a_type(rules):
    entity = rules("Day,Amount\n2026-06-01,1.00\n2026-06-02,2.00\nTotal,3.00", currency="GBP")
    assert ("file" in entity, kind_of(entity["columns"]["day"])) == (False, "date")


def test_a_word_means_empty_only_among_figures(rules):
    assert rules("qty,country\n1,GB\nN/A,NA")["file"]["nulls"] == ["N/A"]
    assert rules("qty,country\n1,GB\n—,FR")["file"]["nulls"] == ["—"]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (",Order,Qty\n0,536365,6\n1,536366,2", ["order", "qty"]),
        ("region,2024,2025\nN,1,2", ["region", "2024", "2025"]),
        ("2026-06-09,Shop,5\n2026-06-10,Rent,7", ["column_1", "column_2", "column_3"]),
    ],
)
def test_a_header_is_told_from_a_first_record(rules, content, names):
    assert list(rules(content, amount="none")["columns"]) == names


def test_a_balance_is_proposed_only_where_the_sample_rolls_forward(rules):
    rolling = "Amount,Balance\n5.00,5.00\n-2.00,3.00\n1.00,4.00"
    assert rules(rolling, currency="GBP")["balance"] == {"column": "balance", "amount": "amount"}
    assert "balance" not in rules(rolling.replace("3.00", "9.00"), currency="GBP")


def test_money_out_that_is_already_negative_is_added(rules):
    columns = rules("Money In,Money Out\n5.00,\n,-2.00", currency="GBP")["columns"]
    assert columns["amount"]["compute"] == "coalesce(money_in, 0) + coalesce(money_out, 0)"


@pytest.mark.parametrize(
    ("content", "column", "bound"),
    [
        ("Money In,Money Out\n5.00,\n,-2.00", "money_out", "max"),
        ("Money In,Money Out\n5.00,\n,2.00", "money_out", "min"),
        ("Af Bij,Amount\nAf,5.00\nBij,2.00", "amount", "min"),
    ],
)
def test_an_amount_that_is_given_a_sign_is_held_to_the_one_it_had(rules, content, column, bound):
    assert rules(content, currency="GBP")["columns"][column][bound] == 0


def test_a_balance_is_in_the_currency_that_the_amount_names(rules):
    assert rules("Amount (EUR),Balance\n5.00,5.00\n-2.00,3.00")["currency"] == {"code": "EUR"}


def test_the_records_of_a_saved_reply_are_found_inside_it(rules):
    content = '{"links": [{"rel": "x"}], "page": {"rows": [{"id": "a"}, {"id": "b"}]}}'
    entity = rules(content, "a.json")
    assert (entity["file"], entity["key"]) == ({"records": "page.rows"}, ["id"])


def test_the_largest_sheet_is_the_sample_and_its_numbers_need_no_decimal_mark(rules):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Made by accounts"])
    sheet = book.create_sheet("June")
    for row in (["Account Number", "00123456"], [], ["id", "Price", "Note"], [1, 1.234, "a"]):
        sheet.append(row)
    book.save(content)
    entity = rules(content.getvalue(), "a.xlsx", currency="GBP")
    assert entity["columns"]["price"] == {"type": "money", "scale": 6, "required": True}
    assert list(entity["file"]) == ["above_header"]


def test_headers_stay_text_in_yaml_and_in_sql(rules):
    columns = rules('No,null,"a: {{b}}\n# c",In,Out\nx,y,z,£1.00,\nx,y,z,,£2.00')["columns"]
    assert list(columns) == ["no", "null", "a_b_c", "in", "out", "amount"]
    assert columns["amount"]["compute"] == 'coalesce("in", 0) - coalesce("out", 0)'


def test_every_guess_is_marked_in_the_files_and_no_value_is_written_there(proposal):
    proposed = proposal("id,Email,Customer ID,Amount,Tier\nP-1,ann@example.com,C77,£12.34,gold")
    marked = {guess.about for guess in proposed.guesses}
    assert marked == {"key", "currency", "columns.amount", "personal.email", "personal.customer_id"}
    written = proposed.rules + proposed.catalog
    assert written.count("guess:") == len(proposed.guesses)
    assert not [value for value in ("P-1", "ann@", "C77", "12.34", "gold") if value in written]
    columns = yaml.safe_load(proposed.catalog)["entities"]["payment"]["columns"]
    classes = [column.get("personal") for column in columns.values()]
    assert classes == [None, "direct", "pseudonym", None, None]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("name\nCafé".encode("cp1252"), "a.csv", "set --encoding"),
        ("a,b\n", "a.csv", "has no records"),
        ("", "a.csv", "has no header"),
        (gzip.compress(b"", mtime=0)[:10] + b"\xff" * 9, "a.json.gz", "is not a whole gzip file"),
        ("%PDF", "a.pdf", "is not read"),
    ],
)
def test_a_file_that_teaches_nothing_is_refused_with_its_cause(rules, content, name, message):
    with pytest.raises(DataError, match=message):
        rules(content, name)


def test_titles_above_values_of_several_lines_are_read(rules):
    content = (
        'Oak Bank;\nAccount no. 12345678;\n\nDay;Text;Amount\n2026-06-01;"Card\nShell\n";4.50\n'
    )
    assert "account" in rules(content, currency="EUR")["file"]["above_header"]


def test_a_first_line_that_is_wider_than_the_table_is_no_header(rules):
    content = "EXTF;700;21;Batch;13;20260701\nText;Amount\nOak;4.50\nElm;2.25\n"
    assert [*rules(content, currency="EUR")["columns"]] == ["text", "amount"]


def test_a_sign_in_the_header_names_the_currency(rules):
    assert rules("Text,Betrag (€)\nOak,4.50\n")["currency"] == {"code": "EUR"}


@pytest.mark.parametrize(
    ("content", "name", "compute"),
    [
        (
            "Amount,Fee,Balance\n9.00,0.00,9.00\n-2.00,0.00,7.00\n-1.00,0.50,5.50\n-1.00,0.00,4.50",
            "net_amount",
            "coalesce(amount, 0) - coalesce(fee, 0)",
        ),
        (
            "Debit,Credit,Running Balance\n9.00,,9.00\n,2.00,7.00\n1.50,,8.50\n,4.00,4.50",
            "amount",
            "coalesce(debit, 0) - coalesce(credit, 0)",
        ),
    ],
)
def test_the_running_balance_says_how_an_amount_is_made_up(rules, content, name, compute):
    proposed = rules(content, currency="GBP")
    assert proposed["balance"]["amount"] == name
    assert proposed["columns"][name]["compute"] == compute
