"""Each cause of a change to a closed period, with its right amount."""

from tests.integration.periods.books import MODELS, RULES, SETTINGS, Firm, open_firm, parts_of
from tests.integration.reconcile import test_reporting_currency as currencies

INVOICES = "silver.invoice", "total", "USD"
BANK = "silver.bank", "amount", "USD"


def change_everything(firm):
    firm.send(
        *(
            "invoice",
            "late",
            "8,1,2026-01-15T12:00:00Z,USD,0.08",
            "1,2,2026-01-05T12:00:00Z,USD,90",
        ),
        *("2,2,2026-02-20T12:00:00Z,USD,200", "4,2,2026-01-30T12:00:00Z,USD,4000"),
        *("3,2,2026-02-01T04:59:59Z,USD,0", "9,1,2026-02-15T12:00:00Z,USD,999"),
    )
    firm.ok("delivery", "retire", "invoice", "more", "--reason", "a test file")


EVERYTHING = {
    "LATE_ROWS": "0.08",
    "CORRECTED": "-40.00",
    "MOVED_IN": "4000.00",
    "MOVED_OUT": "-200.00",
    "RETIRED_DELIVERY": "-7.00",
}


def test_each_cause_has_its_amount_and_leads_to_key_file_and_row(firm):
    change_everything(firm)
    assert firm.changed() == ["2026-01"]
    figures = firm.bridge()
    assert parts_of(figures, *INVOICES) == ("337.00", EVERYTHING, "4090.08")
    assert parts_of(figures, "silver.invoice", "total", "EUR") == ("60.00", {}, "60.00")
    assert parts_of(figures, "silver.fee", "amount", "USD")[1] == {"MOVED_IN": "4.40"}
    (total,) = (each for each in figures if each["now"] == "4090.08")
    assert total["parts"][1]["rows"][1] == {
        "key": "1",
        "reported": "100.00",
        "now": "90.00",
        "reported_from": {"delivery": "jan", "file": "jan.csv", "row": 2},
        "now_from": {"delivery": "late", "file": "late.csv", "row": 3},
        **dict.fromkeys(("dropped_by", "reported_rate", "now_rate")),
    }
    assert "jan.csv row 2 in jan -> late.csv row 3 in late" in firm.weir("changes", "2026-01").out


def test_facts_and_summaries_get_the_causes_of_their_rows(tmp_path):
    firm = open_firm(tmp_path)
    for path, text in MODELS.items():
        firm.write(path, text)
    firm.run()
    firm.ok("close", "2026-01")
    change_everything(firm)
    firm.changed()
    figures = firm.bridge()
    for table, column in ("fct_invoice", "total"), ("daily", "billed"), ("monthly", "billed"):
        assert parts_of(figures, f"gold.{table}", column, "USD") == (
            "337.00",
            EVERYTHING,
            "4090.08",
        )

    firm.ok("close", "2026-01")
    for path in ("dbt/models/daily.sql", "dbt/models/models.yml"):
        firm.edit(path, "< 5000", "< 1000")
    assert firm.changed() == ["2026-01"]
    figures = firm.bridge()
    assert parts_of(figures, "gold.fct_invoice", "total", "USD")[1] == {}
    assert parts_of(figures, "gold.monthly", "billed", "USD")[1] == {"MODELS_CHANGED": "-4000.00"}


def test_a_corrected_file_of_lines_shows_only_the_lines_that_differ(firm):
    lines = "2026-01-06,x,5", "2026-01-31,y,9.50", "2026-01-06,x,5", "2026-02-01,z,1"
    firm.send("bank", "jan-again", *lines, supersedes="jan")
    firm.send("bank", "stray", "2026-01-06,x,5")
    firm.run(status=1)
    firm.ok("delivery", "release", "bank", "stray", "--reason", "it was paid three times")
    firm.changed()
    figures = firm.bridge()
    assert parts_of(figures, *BANK)[1] == {"LATE_ROWS": "5.00", "CORRECTED": "0.50"}
    (bank,) = (each for each in figures if each["now"] == "24.50")
    assert [(r["reported"], r["now"]) for r in bank["parts"][1]["rows"]] == [
        ("0.00", "9.50"),
        ("9.00", "0.00"),
    ]
    assert [row["dropped_by"] for row in bank["parts"][1]["rows"]] == [None, "jan-again"]


def test_a_row_has_the_cause_of_a_parent_that_came_or_went_and_of_no_other(tmp_path):
    tax = """
  tax:
    key: [id]
    currency: {code: USD}
    max_quarantined_percent: 100
    parents: [{entity: fee, columns: [fee]}]
    columns: {id: text, fee: text, amount: money}
  refund:
    key: [id]
    currency: {code: USD}
    max_quarantined_percent: 100
    parents: [{entity: invoice, columns: [invoice]}]
    columns: {id: text, day: date, invoice: text, amount: money}
"""
    firm = open_firm(tmp_path)
    firm.write("rules/rules.yml", RULES + tax)
    firm.send("fee", "more", "c,2,2", "d,7,7", "e,8,8", "f,3,3", "g,1,50")
    firm.drop("tax", "t", "id,fee,amount\nt,c,0.20\nu,b,0.44\n")
    firm.drop("refund", "r", "id,day,invoice,amount\nr,2026-01-20,8,5\n")
    closed(firm)
    change_everything(firm)
    firm.edit("rules/rules.yml", "total = 0", "total in (0, 123)")
    firm.edit("rules/rules.yml", "  fee:\n", "  fee:\n    where: amount <> 50\n")
    figures = bridge_after_a_run(firm)
    assert parts_of(figures, "silver.fee", "amount", "USD")[1] == {
        "LATE_ROWS": "8.00",
        "CORRECTED": "-3.00",
        "MOVED_IN": "4.40",
        "MOVED_OUT": "-2.00",
        "RETIRED_DELIVERY": "-7.00",
        "RULES_CHANGED": "-50.00",
    }
    taxes = parts_of(figures, "silver.tax", "amount", "USD")[1]
    assert taxes == {"MOVED_IN": "0.44", "MOVED_OUT": "-0.20"}
    assert parts_of(figures, "silver.refund", "amount", "USD")[1] == {"LATE_ROWS": "5.00"}


def test_a_rule_is_to_blame_where_a_row_only_came_again(firm):
    firm.send("invoice", "again", "2,2,2026-01-20T12:00:00Z,USD,200")
    firm.edit("rules/rules.yml", "version: edit", "version: edit\n    where: total <> 200")
    firm.changed()
    assert parts_of(firm.bridge(), *INVOICES)[1] == {"RULES_CHANGED": "-200.00"}


def test_undoing_a_decision_is_a_decision(firm):
    firm.ok("delivery", "retire", "invoice", "more", "--reason", "a test file")
    firm.changed()
    firm.ok("close", "2026-01")
    firm.ok("decision", "undo", firm.ok("decision", "list")[1]["id"], "--reason", "it was real")
    assert firm.changed() == ["2026-01"]
    assert parts_of(firm.bridge(), *INVOICES) == ("330.00", {"DECISION": "7.00"}, "337.00")
    assert parts_of(firm.bridge("2026-01-v1"), *INVOICES) == ("337.00", {}, "337.00")


def test_a_snapshot_is_reported_as_it_stood_at_the_end(firm):
    firm.send("balance", "mar", "cash,12", "loan,23", as_of="2026-03-03T20:00:00Z")
    assert firm.changed() == []
    firm.send("balance", "jan-late", "cash,15", "till,2", as_of="2026-02-01T04:00:00Z")
    firm.changed()
    assert parts_of(firm.bridge(), "silver.balance_history", "owed", "USD") == (
        *("30.00", {"LATE_ROWS": "2.00", "CORRECTED": "-15.00"}, "17.00"),
    )


def test_a_renamed_entity_is_no_change_and_a_dropped_amount_is(firm):
    firm.edit("rules/rules.yml", "  bank:\n", "  account:\n    renamed_from: bank\n")
    assert firm.changed() == []
    firm.edit("rules/rules.yml", "text, amount: money}\n  balance", "text}\n  balance")
    firm.edit(
        "rules/rules.yml",
        "    currency: {code: USD}\n    max_shrink_percent: 100\n    columns: {day",
        "    columns: {day",
    )
    assert firm.changed() == ["2026-01"]
    assert parts_of(firm.bridge(), *BANK) == ("19.00", {"RULES_CHANGED": "-19.00"}, "0.00")
    assert "19.00 USD, and the table is no longer reported" in firm.weir("status").out
    assert "19.00. The table is no longer reported" in firm.weir("changes", "2026-01").out


def test_a_renamed_column_is_no_longer_reported(firm):
    renamed = "text, paid: {type: money, from: amount}}\n  balance"
    firm.edit("rules/rules.yml", "text, amount: money}\n  balance", renamed)
    assert "19.00 USD, and the column is no longer reported" in firm.weir("run").out
    assert [(f["column"], f["gone"]) for f in firm.bridge() if f["parts"]] == [("amount", "column")]


def closed(firm):
    firm.changed()
    firm.ok("close", "2026-01", "--with-open-items", "--reason", "a test")


def bridge_after_a_run(firm):
    firm.weir("run")
    return firm.bridge()


def test_retiring_one_of_two_rows_of_a_version_is_no_other_cause(firm):
    copy, rival = "7,1,2026-01-10T12:00:00Z,USD,7", "2,1,2026-01-20T12:00:00Z,USD,201"
    firm.send("invoice", "twin", copy)
    firm.send("invoice", "wrong", rival)
    firm.weir("run")
    firm.ok("close", "2026-01", "--with-open-items", "--reason", "a test")
    for delivery in ("more", "wrong"):
        firm.ok("delivery", "retire", "invoice", delivery, "--reason", "a test file")
    firm.changed()
    assert parts_of(firm.bridge(), *INVOICES) == (
        "137.00",
        {"RETIRED_DELIVERY": "200.00"},
        "337.00",
    )


def test_a_rule_is_to_blame_for_what_it_deletes_whatever_is_in_quarantine(firm):
    firm.send("invoice", "bad", "1,2,2026-01-05T12:00:00Z,USD,lots")
    firm.edit("rules/rules.yml", "total = 0", "total in (0, 100, 200)")
    firm.edit(
        "rules/rules.yml", "edit: integer,", "edit: integer, rows: {type: integer, from: id},"
    )
    firm.changed()
    figures = firm.bridge()
    assert parts_of(figures, *INVOICES)[1] == {"RULES_CHANGED": "-300.00"}
    assert parts_of(figures, "silver.invoice", "rows") == ("5", {"RULES_CHANGED": "-2"}, "3")


def test_a_key_that_a_snapshot_lacks_has_the_cause_of_that_snapshot(firm):
    owed = "silver.balance_history", "owed", "USD"
    firm.send("balance", "short", "cash,10", as_of="2026-02-01T01:00:00Z")
    closed(firm)
    firm.ok("delivery", "retire", "balance", "short", "--reason", "it was cut")
    assert parts_of(bridge_after_a_run(firm), *owed)[1] == {"RETIRED_DELIVERY": "20.00"}
    closed(firm)
    (retirement,) = (d["id"] for d in firm.ok("decision", "list") if d["kind"] == "retire")
    firm.ok("decision", "undo", retirement, "--reason", "the loan was repaid")
    assert parts_of(bridge_after_a_run(firm), *owed)[1] == {"DECISION": "-20.00"}
    firm.send("balance", "whole", "cash,10", "loan,20", as_of="2026-02-01T02:00:00Z")
    firm.changed()
    assert parts_of(firm.bridge("2026-01-v2"), *owed)[1] == {"LATE_ROWS": "20.00"}


def test_a_file_that_a_late_one_displaces_is_nobodys_decision(firm):
    lines = "2026-01-06,x,5", "2026-01-06,x,5", "2026-01-31,y,9", "2026-02-01,z,1"
    firm.send("bank", "longer", "2026-01-02,w,2", *lines)
    assert parts_of(bridge_after_a_run(firm), *BANK) == (
        *("19.00", {"LATE_ROWS": "21.00", "CORRECTED": "-19.00"}, "21.00"),
    )


def test_a_delivery_that_is_retired_after_a_rename_is_the_cause(firm):
    firm.edit("rules/rules.yml", "  bank:\n", "  account:\n    renamed_from: bank\n")
    firm.changed()
    firm.ok("delivery", "retire", "account", "jan", "--reason", "a test file")
    assert parts_of(bridge_after_a_run(firm), *BANK)[1] == {"RETIRED_DELIVERY": "-19.00"}


def test_odd_names_stay_text_and_long_amounts_stay_exact(tmp_path):
    rules = """
    source: s
    entities:
      sale:
        key: [id]
        currency: {code: KWD}
        max_shrink_percent: 100
        columns:
          {id: text, day: date, fils: {type: money, scale: 3}, dust: {type: money, scale: 12}}
    """
    key, file = "o'b\\' {{ 1/0 }} {% x %} ${y} \"q\"", 'o\'b {{ 1 + }} {% x %} ${y} "q".csv'
    firm, nines, cell = Firm(tmp_path, rules), "9" * 15, key.replace('"', '""')

    def rows(*amounts):
        lines = (f'"{cell}{n}",2026-01-05,{each}' for n, each in enumerate(amounts))
        return {file: "\n".join(["id,day,fils,dust", *lines])}

    most = f"{nines}.999,{nines}.{'9' * 12}"
    firm.drop("sale", "1", rows(*[most] * 20))
    closed(firm)
    less = f"{nines}.998,{nines}.{'9' * 11}8"
    firm.drop("sale", "2", rows(less, *[most] * 19), supersedes="1")
    assert firm.changed() == ["2026-01"]
    figures, whole = firm.ok("changes", "2026-01")["figures"], "19999999999999999"
    assert parts_of(figures, "silver.sale", "fils", "KWD") == (
        *(f"{whole}.980", {"CORRECTED": "-0.001"}, f"{whole}.979"),
    )
    assert parts_of(figures, "silver.sale", "dust", "KWD") == (
        *(f"{whole}.999999999980", {"CORRECTED": "-0.000000000001"}, f"{whole}.999999999979"),
    )
    (row,) = figures[-1]["parts"][0]["rows"]
    assert (row["key"], row["now_from"]) == (f"{key}0", {"delivery": "2", "file": file, "row": 2})


def test_a_late_or_corrected_rate_changes_the_converted_amount_alone(tmp_path):
    firm = Firm(currencies.project(tmp_path).root)
    firm.drop("fx", "1", currencies.RATES + "2026-01-05,USD,1,2\n2026-01-20,USD,1,4\n")
    sales = "a,2026-01-05,USD,100\nb,2026-01-21,USD,40\nc,2026-01-21,EUR,7\n"
    firm.drop("sale", "1", currencies.SALES + sales)
    closed(firm)
    firm.drop("fx", "2", currencies.RATES + "2026-01-05,USD,2,2.5\n2026-01-21,USD,1,5\n")
    assert firm.changed() == ["2026-01"]
    figures = firm.bridge()
    assert parts_of(figures, "gold.fact", "total", "USD") == ("140.00", {}, "140.00")
    for table in ("gold.fact", "gold.daily"):
        converted = table, "total_eur", "EUR"
        assert parts_of(figures, *converted) == ("67.00", {"RATE_CHANGED": "-12.00"}, "55.00")
    assert [
        [(row["key"], row["reported"], row["now"]) for row in part["rows"]]
        for figure in figures
        for part in figure["parts"]
    ] == [[("a", "50.00", "40.00"), ("b", "10.00", "8.00")]] * 2
    row = next(each for each in figures if each["parts"])["parts"][0]["rows"][1]
    assert (row["reported_rate"]["rate"], row["now_rate"]["day"]) == ("4", "2026-01-21")

    firm.drop("sale", "2", currencies.SALES + "d,2026-01-15,GBP,1\n")
    assert "Deliver the missing rate" in firm.weir("run").out
    said = firm.weir("changes", "2026-01")
    assert "The last run did not build" in said.err
    was, now = "4 for USD on 2026-01-20 (1.csv row 3 in 1)", "5 for USD on 2026-01-21 (2.csv row 3"
    assert f"Rate {was} -> {now}" in said.out


def test_a_model_may_date_a_row_in_another_month_or_not_at_all(tmp_path):
    def model(name, grain, sql, **meta):
        meta |= {"grain": grain, "table_reason": "a test"}
        firm.write(
            f"dbt/models/{name}.sql", f"{{{{ config(materialized='table', meta={meta}) }}}}{sql}"
        )

    firm = open_firm(tmp_path)
    for path, text in MODELS.items():
        firm.write(path, text)
    due = "cast(day + interval 10 day as date)"
    for name, table, amount in ("due", "fct_invoice", "total"), ("due_too", "daily", "billed"):
        sql = f"select {due} as due, currency, sum({amount}) as owed from {{{{ ref('{table}') }}}}"
        sums = {"table": table, "by": {"due": due}, "amounts": {"owed": amount}}
        # Each is alone in reaching back to December for one currency.
        where = f"currency {'=' if name == 'due' else '<>'} 'EUR'"
        model(
            name,
            ["due", "currency"],
            f"{sql} where {where} group by 1, 2",
            sums=sums | {"where": where},
        )
    sql = "select id as fee_id, amount from {{ ref('fee') }}"
    model(
        "fct_fee",
        ["fee_id"],
        sql,
        mirrors={"table": "fee", "key": {"fee_id": "id"}, "amounts": ["amount"]},
    )
    firm.send("invoice", "december", "10,1,2025-12-28T12:00:00Z,EUR,11")
    closed(firm)
    firm.send(
        *(
            "invoice",
            "late",
            "5,2,2026-01-01T04:59:59Z,USD,701",
            "10,2,2025-12-28T12:00:00Z,EUR,13",
        ),
        *("3,2,2026-01-15T12:00:00Z,USD,30", "11,1,2026-01-25T12:00:00Z,USD,8"),
    )
    firm.send("fee", "late", "c,2,0.25", "d,4,9")
    firm.changed()
    figures = firm.bridge()
    assert parts_of(figures, "gold.fct_invoice", "total", "USD")[1] == {"LATE_ROWS": "8.00"}
    assert parts_of(figures, "gold.due", "owed", "EUR") == ("71.00", {"CORRECTED": "2.00"}, "73.00")
    assert parts_of(figures, "gold.due_too", "owed", "USD") == (
        *("1007.00", {"CORRECTED": "31.00"}, "1038.00"),
    )
    assert parts_of(figures, "gold.fct_fee", "amount", "USD") == (
        *("1.10", {"LATE_ROWS": "0.25"}, "1.35"),
    )
    (fees,) = (f for f in figures if (f["table"], f["column"]) == ("gold.fct_fee", "amount"))
    (row,) = fees["parts"][0]["rows"]
    assert (row["key"], row["now_from"]) == (
        "c",
        {"delivery": "late", "file": "late.csv", "row": 2},
    )


def test_only_a_summary_whose_groups_keep_within_a_month_has_figures(tmp_path):
    firm = Firm(tmp_path, RULES, SETTINGS)
    quarter, month = (f"cast(date_trunc('{unit}', day) as date)" for unit in ("quarter", "month"))
    made = f"{quarter} as bucket, {quarter} as fiscal_month, {month} as month, 'x' as name"
    meta = {"grain": "id", "mirrors": {"table": "invoice", "key": "id", "amounts": "total"}}
    day = "select id, currency, total, {{ weir_business_day('issued_at') }} as day"
    models = {"fct": (f"select *, {made} from ({day} from {{{{ ref('invoice') }}}}) as i", meta)}
    labels = {"computed": quarter, "monthly": month, "text": "substr(cast(day as string), 1, 7)"}
    for name, by in (labels | {n: n for n in ("bucket", "fiscal_month", "month", "name")}).items():
        sql = f"select {by} as label, currency, sum(total) as total from {{{{ ref('fct') }}}}"
        sums = {"table": "fct", "by": {"label": by}, "amounts": "total"}
        models[f"by_{name}"] = (
            f"{sql} group by 1, 2",
            {"grain": ["label", "currency"], "sums": sums},
        )
    for name, (sql, meta) in models.items():
        config = f"materialized='table', meta={meta | {'table_reason': 'a test'}}"
        firm.write(f"dbt/models/{name}.sql", f"{{{{ config({config}) }}}}{sql}")

    def dated(period):
        tables = firm.ok("close", period)["columns"]
        return {table.removeprefix("gold.by_") for table in tables if "by_" in table}

    firm.send("invoice", "jan", "1,1,2026-01-05T12:00:00Z,USD,1", "2,1,2026-01-20T12:00:00Z,USD,2")
    firm.run()
    said = firm.weir("close", "2026-01", "--dry-run").out
    assert "in one month: by_bucket, by_computed, by_name." in said
    assert dated("2026-01") == {"monthly", "text", "month", "fiscal_month"}
    firm.send("invoice", "feb", "3,1,2026-02-05T12:00:00Z,USD,4")
    assert firm.changed() == ["2026-01"]
    assert dated("2026-02") == {"monthly", "text", "month"}
    # Only the column that was misnamed has moved, and January is held to it until it closes again.
    moved = [(f["table"], f["now"]) for f in firm.bridge() if f["parts"]]
    assert moved == [("gold.by_fiscal_month", "7.00")]
    assert dated("2026-01") == {"monthly", "text", "month"}
    assert firm.ok("reconcile")["problems"] == []
