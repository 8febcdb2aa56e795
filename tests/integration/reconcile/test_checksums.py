"""A running balance is compared like money, and never shown as a total."""

import json

from tests.lakehouse import Lakehouse

RULES = """
source: bank
entities:
  line:
    kind: lines
    files_overlap: true
    currency: {code: GBP}
    balance: {column: after, amount: amount}
    columns: {day: date, amount: money, after: money}
"""
FACT = """
{{ config(meta={'grain': 'day', 'mirrors': {
    'table': 'line', 'key': 'day', 'amounts': {'moved': 'amount', 'closing': 'after'}}}) }}
select day, amount as moved, after as closing from {{ ref('line') }}
"""


def test_the_sum_of_a_balance_appears_only_as_a_checksum(tmp_path):
    bank = Lakehouse(tmp_path, RULES)
    bank.write("dbt/models/fct_line.sql", FACT)
    bank.drop("line", "may", "day,amount,after\n2026-05-01,11.00,311.00\n2026-05-02,6.00,317.00\n")
    for command in (["run"], ["delivery", "show", "may"], ["explain", "line"]):
        said = bank.weir(*command).out
        assert ("17.00" in said, "628.00" in said) == (True, False), command
    checks = [line for line in bank.weir("reconcile").out.splitlines() if "628.00" in line]
    assert [line.split()[-1] for line in checks] == ["checksum"] * 3

    page = (tmp_path / bank.weir("report", "--json").json["file"]).read_text("utf-8")
    assert all("checksum" in row for row in page.split("<tr") if ">628.00<" in row)
    bank.weir("export", "--silver")
    tables = json.loads((tmp_path / "export/reconciliation.json").read_text())["tables"]
    assert [[total["column"] for total in t["totals"]] for t in tables] == [["moved"], ["amount"]]
