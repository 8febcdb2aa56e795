"""Each cause of a change to a closed period, with its right amount."""

from tests.integration.periods.books import MODELS, open_firm, parts_of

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
    assert parts_of(figures, "silver.fee", "amount", "USD")[1] == {"UPSTREAM_CHANGED": "4.40"}
    (total,) = (each for each in figures if each["now"] == "4090.08")
    assert total["parts"][1]["rows"][1] == {
        "key": "1",
        "reported": "100.00",
        "now": "90.00",
        "reported_from": {"delivery": "jan", "file": "jan.csv", "row": 2},
        "now_from": {"delivery": "late", "file": "late.csv", "row": 3},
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
