from decimal import Decimal


def explain(house, *words):
    said = house.weir("explain", *words, "--json", "--debug")
    assert said.status == 0, said.err
    return said.json["splits"]


def shares(split):
    assert Decimal(split["unexplained"]) == 0
    return {share["cause"]: Decimal(share["amount"]) for share in split["shares"]}


def item(split, cause):
    (share,) = (share for share in split["shares"] if share["cause"] == cause)
    return share["items"][0]


def test_a_business_difference_is_split_by_cause_down_to_file_and_row(built_books):
    _, pounds = explain(built_books, "settled", "--day", "2026-06-03")
    assert (Decimal(pounds["left"]), Decimal(pounds["right"])) == (0, 102)
    assert shares(pounds) == {"QUARANTINED": -75, "UNKNOWN_SETTLEMENT": -27}
    bad = item(pounds, "QUARANTINED")
    assert (bad["key"], bad["places"]) == ("P-bad", ["theirs: s.csv row 10 in s"])
    assert 'currency "GPB" is not one of GBP, EUR, p.csv row 9 in p' in bad["note"]


def test_the_causes_add_up_to_the_difference_between_the_two_tables(built_books):
    _, pounds = explain(built_books, "settled", "--limit", "1")
    ours = built_books.value("select sum(amount) from silver.payment where currency = 'GBP'")
    theirs = built_books.value("select sum(gross) from silver.settlement where currency = 'GBP'")
    assert sum(shares(pounds).values()) == ours - theirs
    assert built_books.weir("explain", "settled").out.splitlines()[-1] == (
        "The first rung that fails is bronze_to_silver."
    )


def test_bronze_less_silver_is_split_by_what_became_of_each_row(shop):
    shop.damage("delete from silver.sale where id = 'b'")
    shop.weir("reconcile")
    pounds = [s for s in explain(shop, "sale.amount") if s["right_name"] == "Silver"][-1]
    assert shares(pounds) == {
        "SUPERSEDED": 9,
        "QUARANTINED BAD_VALUE": 7,
        "NOT_LOADED_TO_SILVER": Decimal("2.50"),
    }
    assert item(pounds, "NOT_LOADED_TO_SILVER")["places"] == ["one.csv row 3 in one"]


def test_a_fact_is_explained_key_by_key_and_a_summary_group_by_group(shop):
    shop.damage("delete from gold.fct_sale where sale_id = 'b'")
    shop.damage("update gold.fct_sale set amount = 11 where sale_id = 'a'")
    shop.weir("reconcile")
    _, fact = explain(shop, "fct_sale.amount")
    assert shares(fact) == {"MISSING_IN_GOLD": Decimal("2.50"), "VALUE_MISMATCH": -1}
    assert item(fact, "VALUE_MISMATCH")["places"] == ["two.csv row 2 in two"]
    rows, revenue = explain(shop, "gold_to_report")
    assert (shares(rows), shares(revenue)) == (
        {"REPORT_MISMATCH": -1},
        {"REPORT_MISMATCH": Decimal("-1.50")},
    )
    assert item(revenue, "REPORT_MISMATCH")["key"] == "2026-06-01, GBP"


def test_the_lower_rungs_name_the_file(shop):
    shop.damage("create table landed as from bronze.sale")
    shop.damage("create or replace view bronze.sale as from landed where id <> 'b'")
    shop.write("landing/x.manifest.json", "{")
    shop.weir("reconcile")
    rows = explain(shop, "file_to_bronze")[0]
    assert shares(rows) == {"NOT_LANDED": 1}
    assert item(rows, "NOT_LANDED")["key"] == "one, one.csv has 3 in files and 2 in Bronze"
    shop.run(status=1)
    assert "not JSON" in explain(shop, "source_to_file")[0]["remarks"][0]


def test_every_check_on_the_ladder_can_be_explained(built_shop):
    names = {check["check_name"] for check in built_shop.weir("status", "--json").json["checks"]}
    assert len(names) > 8
    for name in names:
        for split in explain(built_shop, name):
            assert split["status"] == "NOT_CHECKED" or Decimal(split["unexplained"]) == 0


def test_an_unknown_check_or_a_day_that_does_not_apply_is_a_usage_error(built_shop):
    assert "did you mean 'fct_sale'" in built_shop.weir("explain", "fct_sales").err
    assert built_shop.weir("explain", "sale", "--day", "2026-06-01").status == 2
