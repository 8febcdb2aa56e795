"""Changes to the rules that could take money out of Silver."""

from decimal import Decimal

import pytest

from tests.lakehouse import Lakehouse, codes_in
from tests.shop import HEADER

FILE = "rules/rules.yml"
LINES = "id,line,day,amount\nA,1,2026-03-02,400.00\nA,2,2026-03-03,25.00\nB,1,2026-03-02,9.00\n"
BY_LINE = "key: [id, line]"
APART, OVERLAPPING = "kind: lines, files_overlap: false", "kind: lines, files_overlap: true"
# The rules before and after, what arrives with the change, and what it would take out.
CHANGES = {
    "coarser": (f"{BY_LINE}, version: day", "key: id, version: day", None, "400.00"),
    "conflicting": (BY_LINE, "key: id", None, "425.00"),
    "masked": (f"{BY_LINE}, version: day", "key: id, version: day", "C,1,2026-03-04,400", "400.00"),
    "by_a_newcomer": (BY_LINE, "key: [id, line], version: day", "B,1,2026-03-04,1", None),
    "keyed": (APART, "key: id, version: line", None, "400.00"),
    "overlapping": (APART, OVERLAPPING, None, "434.00"),
    "new_key": (BY_LINE, "key: ref, version: day", None, "400.00"),
    "finer": ("key: id, version: day", f"{BY_LINE}, version: day", None, None),
    "same_rows": (BY_LINE, OVERLAPPING, None, None),
    "latest_copy": (BY_LINE, f"{BY_LINE}, kind: snapshot", None, None),
    "filtered": (BY_LINE, "key: [id, day], where: amount > 10", None, None),
    "column_gone": (OVERLAPPING, OVERLAPPING, None, "9.00"),
    "idle_column_gone": (OVERLAPPING, OVERLAPPING, None, None),
    "key_reread": (f"{BY_LINE}, version: day", f"{BY_LINE}, version: day", None, "400.00"),
    "key_fixed": (f"{BY_LINE}, version: day", f"{BY_LINE}, version: day", None, None),
}
COLUMNS = "id: text, line: integer, day: date, amount: money"
NEW_COLUMNS = {
    "new_key": COLUMNS + ", ref: {type: text, from: id}, net: {type: money, compute: amount}",
    "column_gone": COLUMNS.replace("id: text, ", ""),
    "idle_column_gone": COLUMNS.replace("id: text, ", ""),
    "key_reread": COLUMNS.replace("line: integer", "line: {type: text, from: id}"),
    "key_fixed": COLUMNS.replace("day: date", "day: timestamp"),
}


def rules_of(changed):
    columns = dict.fromkeys(CHANGES, COLUMNS) | (NEW_COLUMNS if changed else {})
    entities = (
        f"  {name}: {{{each[changed]}, currency: {{code: GBP}}, columns: {{{columns[name]}}}}}\n"
        for name, each in CHANGES.items()
    )
    return "source: s\nentities:\n" + "".join(entities)


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    house = Lakehouse(tmp_path_factory.mktemp("changed"), rules_of(changed=False))
    for name in CHANGES:
        house.drop(name, "1", LINES, as_of="2026-03-04T00:00:00Z")
    house.drop("latest_copy", "2", LINES, as_of="2026-03-05T00:00:00Z")
    house.drop("overlapping", "2", LINES.replace("\n", "\r\n") + "C,1,2026-03-04,1.00\r\n")
    house.drop("column_gone", "2", "id,line,day,amount\nC,1,2026-03-02,9.00\n")
    house.drop("key_fixed", "2", "id,line,day,amount\nB,1,2026-03-05T10:00:00Z,8.00\n")
    house.weir("run")
    house.weir("delivery", "release", "column_gone", "2", "--reason", "another account")
    house.weir("delivery", "release", "overlapping", "2", "--reason", "both are real")
    house.weir("run")
    house.before = house.contents("silver")
    house.write(FILE, rules_of(changed=True))
    for name, (_, _, arrival, _) in CHANGES.items():
        if arrival:
            house.drop(name, "2", f"id,line,day,amount\n{arrival}\n")
    house.outcome = house.run("--yes", status=1)
    return house


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_waits_exactly_when_it_takes_money_out(changed, name):
    *_, loss = CHANGES[name]
    gates = (gate for gate in changed.outcome["gates"] if gate["name"] == "rule_change")
    details = [gate["detail"] for gate in gates if gate["model"] == name]
    assert [each.partition(", with ")[2] for each in details] == [f"amount {loss} GBP"] * bool(loss)
    if loss:
        assert changed.contents("silver")[f"silver.{name}"] == changed.before[f"silver.{name}"]


def test_a_table_that_waits_is_not_asked_for_its_new_columns(changed):
    assert "QUERY_FAILED" not in {problem["cause"] for problem in changed.outcome["problems"]}


def test_a_dry_run_shows_the_loss_and_only_its_own_code_confirms_it(shop):
    shop.edit(FILE, "key: id", "key: item")
    shop.edit(FILE, "max_quarantined_percent: 50", "max_quarantined_percent: 100")
    files = {f: f.read_bytes() for f in shop.root.rglob("*") if f.is_file()}
    tried = shop.weir("run", "--dry-run", "--json", "--debug").json
    assert {f: f.read_bytes() for f in shop.root.rglob("*") if f.is_file()} == files
    assert [tuple(each.values()) for each in tried["silver"] if each["entity"] == "sale"] == [
        ("sale", None, None, "3", "2"),
        ("sale", "amount", "EUR", "4.00", "0"),
        ("sale", "amount", "GBP", "12.50", "12.50"),
    ]
    (code,) = codes_in(tried["to_confirm"][0]["next_step"])

    gold = shop.contents("gold")
    stopped = shop.run("--full-refresh", "--confirm", "0000aaaa", "--reason", "r", status=1)
    assert (codes_in(stopped["problems"][0]["next_step"]), shop.contents("gold")) == ([code], gold)
    shop.weir("run", "--confirm", code, "--reason", "one row per item")
    assert shop.rows("select sale_id from gold.fct_sale order by 1") == [("a",), ("b",)]


def test_deleting_the_database_confirms_nothing(shop):
    assert shop.weir("quarantine", "resolve", "sale", "--reason", "void").status == 0
    gold = shop.contents("gold")
    for file in shop.root.glob(".weir/*.duckdb*"):
        file.unlink()
    shop.edit(FILE, "key: id", "key: item")
    problem, *_ = shop.run(status=1)["problems"]
    assert "key from [id] to [item] may take these rows out of Silver" in problem["detail"]
    assert shop.run("--full-refresh", status=1)["problems"][0] == problem
    shop.edit(FILE, "key: item", "key: id")
    shop.run()
    assert shop.contents("gold") == gold


def test_a_renamed_entity_keeps_its_figures_and_cannot_shed_them_unasked(shop):
    assert shop.weir("quarantine", "resolve", "sale", "--reason", "void").status == 0
    gold = shop.contents("gold")
    shop.edit(FILE, "  sale:", "  trade:")
    shop.edit("dbt/models/fct_sale.sql", "ref('sale')", "ref('trade')")
    shop.edit("dbt/models/models.yml", "table: sale", "table: trade")
    shop.drop("sale", "three", HEADER + "e,1,2026-06-03,pen,1,GBP\n")
    causes = [problem["cause"] for problem in shop.run(status=1)["problems"]]
    assert ("NO_RULES" in causes, shop.contents("gold")) == (True, gold)

    shop.edit(FILE, "  trade:", "  trade:\n    renamed_from: sale")
    shop.run()
    assert shop.value("select sum(amount) from gold.fct_sale") == Decimal("17.50")
    assert not [t for t in shop.contents("bronze", "silver", "set_aside") if t.endswith(".sale")]
    assert shop.run()["run_id"] is None

    gold = shop.contents("gold")
    shop.edit(FILE, "\n    renamed_from: sale", "")
    causes = [problem["cause"] for problem in shop.run(status=1)["problems"]]
    assert (causes[0], "NO_RULES" in causes, shop.contents("gold")) == ("GATE_FAILED", True, gold)
