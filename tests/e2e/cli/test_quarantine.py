import pytest

from tests.shop import HEADER


def test_the_list_says_where_each_row_came_from_and_what_is_wrong(built_shop):
    _, line = built_shop.weir("quarantine", "list").out.splitlines()
    assert line.split(maxsplit=5) == [
        "sale",
        "two",
        "two.csv",
        "3",
        "BAD_VALUE",
        'day: "someday" is not a date; months are numbers or English names',
    ]
    assert built_shop.weir("quarantine", "list", "item", "--json").json == []


def test_a_dry_run_records_nothing(shop):
    said = shop.weir("quarantine", "resolve", "sale", "--reason", "r", "--dry-run", "--json")
    assert (said.json["rows"], said.json["recorded"]) == (1, False)
    assert shop.run()["run_id"] is None


def test_several_rows_are_resolved_only_with_all_and_the_decision_is_kept(shop):
    shop.drop("sale", "three", HEADER + "e,1,never,pen,1,GBP\nf,1,2026-06-03,pen,1,GBP\n")
    shop.run()
    resolve = ("quarantine", "resolve", "sale", "--reason", "test rows", "--by", "the controller")
    assert shop.weir(*resolve).status == 2
    assert shop.weir(*resolve, "--all").status == 0
    assert "resolved already" in shop.weir(*resolve, "--all").err
    assert shop.weir("status", "--json").json["is_behind"]

    assert shop.run()["quarantine"] == {}
    assert shop.rows("select id from set_aside.sale where _disposition = 'retired' order by 1") == [
        ("d",),
        ("e",),
    ]
    assert shop.rows("select distinct reason, decided_by from ops.decisions") == [
        ("test rows", "the controller")
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("sales", "--reason", "r"), "did you mean 'sale'?"),
        (("sale", "--reason", " "), "--reason is empty"),
        (("sale", "--reason", "r", "--cause", "bad_valu"), "did you mean 'BAD_VALUE'?"),
        (("sale", "--reason", "r", "--delivery", "' or ''='"), "No quarantined row matches"),
    ],
)
def test_a_resolution_that_makes_no_sense_says_why(built_shop, arguments, message):
    said = built_shop.weir("quarantine", "resolve", *arguments)
    assert (said.status, message in said.err) == (2, True)
