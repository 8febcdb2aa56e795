import re
from dataclasses import replace

import pytest

from lakeweir.core.errors import UsageError
from lakeweir.outputs.powerbi.own_tables import Connection
from lakeweir.outputs.powerbi.quoting import m_text
from lakeweir.project.rules.entities import Currency
from tests.unit.outputs.powerbi.cafe import (
    AWKWARD,
    DECLARATION,
    MONEY,
    awkward_project,
    changed,
    gold,
    project,
    table,
)
from tests.unit.outputs.powerbi.validation.queries import read_m_text

ONLY_ORDERS = "reports: {cafe: {summaries: daily_orders}}"


def test_money_is_a_fixed_decimal_and_is_never_added_by_default(cafe):
    revenue = cafe.columns("daily_orders")["Revenue value"].properties
    assert (revenue["dataType"], revenue["summarizeBy"]) == ("decimal", "none")
    assert '{"revenue", Currency.Type}' in cafe.query("daily_orders")
    assert "discourageImplicitMeasures" in cafe.model.root.all("model")[0].properties


def test_a_sum_of_money_is_blank_over_several_currencies_and_a_count_is_not(cafe):
    assert cafe.measures["Revenue"] == (
        "IF( DISTINCTCOUNT('daily_orders'[Currency]) = 1, SUM('daily_orders'[Revenue value]) )"
    )
    assert cafe.measures["Orders"] == "SUM('daily_orders'[Orders value])"


def test_two_summaries_are_added_or_divided_only_in_one_and_the_same_currency():
    measures = "Both: {sum: [daily_orders.revenue, daily_tills.cash]}, Cover: {ratio: [Cash, VAT]}"
    both = f"summaries: [daily_orders, daily_tills], measures: {{{measures}}}"
    made = project(f"reports: {{cafe: {{{both}}}}}").measures
    for name in ("Both", "Cover"):
        guard = re.match(r"IF\( COUNTROWS\(DISTINCT\(UNION\((.*?)\)\)\) = 1,", made[name])
        assert set(guard[1].split(", ")) == {
            "DISTINCT('daily_orders'[Currency])",
            "DISTINCT('daily_tills'[Currency])",
        }


def test_a_currency_that_the_rules_fix_becomes_a_column():
    made = project(ONLY_ORDERS, gold(currency=Currency(code="GBP")))
    assert '"Currency value", each "GBP")' in made.query("daily_orders")
    assert '{"GBP"}' in made.query("Currency")


def test_ratios_divide_sums_and_take_the_glossary_s_spelling(cafe):
    assert cafe.measures["Tax share"] == "DIVIDE([VAT], [Revenue])"
    measures = {each.name: each for each in cafe.model.measures}
    assert measures["VAT"].description == "Tax on sales."
    formats = [measures[name].properties["formatString"] for name in ("Tax share", "Average order")]
    assert formats == ["0.00%", "#,0.00"]


def test_a_balance_is_each_holder_s_last_and_no_measure_adds_it_over_days(cafe):
    made = cafe.measures
    holders = "'daily_tills'[Branch], 'daily_tills'[Currency]"
    assert f"TREATAS(_Latest, {holders}, 'daily_tills'[Day])" in made["Till cash"]
    assert "'daily_tills'[Day] <= _LastDay" in made["Till cash"]
    assert "HASONEVALUE('fct_till'[Day])" in made["Cash - fct_till"]
    adding = {name for name, dax in made.items() if "SUM('daily_tills'[Cash])" in dax}
    assert adding == {"Till cash", "Check summary", "Export loaded"}
    assert '"Cash (control total)"' in cafe.query("Checks")


def test_a_number_that_nothing_proves_to_add_up_is_not_loaded(cafe):
    assert "guests" not in cafe.query("daily_orders")
    assert cafe.measures["Tables served"] == (
        "IF( SELECTEDVALUE('Calendar'[Has detail], FALSE()), "
        "DISTINCTCOUNTNOBLANK('fct_order'[Seat]) )"
    )


def test_a_summary_over_all_time_is_blank_when_days_are_chosen():
    sums = [{"table": "fct_order", "by": "seat", "rows": "visits"}]
    seats = table("seats", {"seat": "varchar", "visits": "bigint"}, currency=None, sums=sums)
    made = project(changed("daily_tills]", "daily_tills, seats]"), gold() | {"seats": seats})
    assert made.measures["Visits"].startswith("IF( NOT ISCROSSFILTERED('Calendar'[Date]),")
    (page,) = [each for path, each in made.documents("page.json").items() if "seats" in path]
    assert page["displayName"] == "Seats"
    assert not [path for path, each in made.files.items() if "seats/" in path and b"Date" in each]


def test_no_column_has_the_name_of_a_measure(cafe):
    columns = {name.lower() for each in cafe.model.tables for name in cafe.columns(each)}
    assert not columns & {name.lower() for name in cafe.measures}


@pytest.mark.parametrize(
    ("tables", "why"),
    [
        (gold(revenue_type="decimal(18,5)"), "is decimal(18,5), and a fixed decimal holds"),
        (gold(revenue_type="double"), "is double"),
        (gold(foreign=("revenue",)), "is not in its table's currency"),
    ],
)
def test_an_amount_that_would_be_rounded_or_mixed_is_left_out_and_said_to_be(tables, why):
    made = project(ONLY_ORDERS, tables)
    assert "Revenue" not in made.measures
    assert "revenue" not in made.query("daily_orders")
    assert f"daily_orders.revenue is left out: it {why}" in made.notes[0]


def test_personal_columns_are_loaded_only_when_asked_for(cafe):
    assert "Email" not in cafe.columns("fct_order")
    assert 'Table.RemoveColumns(Added3, {"email"})' in cafe.query("fct_order")
    assert "Email" in project(f"{DECLARATION}    personal: fct_order.email").columns("fct_order")


def test_columns_without_a_class_are_loaded_with_a_warning(cafe):
    tables = gold()
    described = tables["dim_branch"].described
    columns = tuple(each.model_copy(update={"personal": None}) for each in described.columns)
    described = described.model_copy(update={"columns": columns})
    tables["dim_branch"] = replace(tables["dim_branch"], described=described)
    (note,) = project(tables=tables).notes
    assert ("no personal class" in note, note.endswith("dim_branch."), cafe.notes) == (1, 1, ())


def test_a_dimension_with_history_has_one_row_for_each_key(cafe):
    query = cafe.query("dim_branch")
    assert 'Table.Buffer(Table.Sort(Keyed, {{"valid_from", Order.Descending}}))' in query
    assert 'Table.Distinct(Ordered, {"branch", Comparer.OrdinalIgnoreCase})' in query
    assert list(cafe.columns("dim_branch")) == ["Branch", "Town now"]


def test_a_fact_loads_the_window_of_each_day_that_it_counts_on_before_any_other_step(cafe):
    query = cafe.query("fct_order")
    assert re.findall(r"Table\.(\w+)", query)[:2] == ["SelectColumns", "SelectRows"]
    assert re.findall(r'\[#"(\w+)"\] >= FirstDay', query) == ["day", "paid_on"]
    assert "Window()" not in cafe.query("daily_orders")
    inactive = [each["fromColumn"] for each in cafe.relationships if "isActive" in each]
    assert inactive == ["fct_order.'Paid on'"]
    used = re.findall(
        r"(\d), CALCULATE\(SUM[^)]*\), USERELATIONSHIP", cafe.measures["Check detail"]
    )
    assert used == ["2", "3"]


def test_both_sides_of_a_check_keep_to_the_window_and_only_a_full_one_agrees(cafe):
    for side in ("Check summary", "Check detail"):
        filters = "REMOVEFILTERS('dim_branch'), KEEPFILTERS('Calendar'[Has detail] = TRUE())"
        assert filters in cafe.measures[side]
    result = cafe.measures["Check result"]
    order = ("ISEMPTY(_Loaded)", "_Differing > 0", "COUNTROWS(_Loaded) < _Selected", '"Agrees"')
    assert sorted(order, key=result.index) == list(order)


@pytest.mark.parametrize(
    ("tables", "why"),
    [
        (gold(revenue="round(amount)"), "Power Query has no exact form of ROUND(amount)"),
        (gold(paid_day="cast(at as date)"), "its day is not a date column of fct_order"),
        (gold(currency=None), "its currency is not that of fct_order"),
    ],
)
def test_what_cannot_be_compared_like_with_like_is_listed_with_its_reason(tables, why):
    made = project(ONLY_ORDERS, tables)
    assert f'{{2, "daily_orders", "Revenue", "{why}"}}' in made.query("Checks")
    assert " 2, " not in made.measures["Check summary"] + made.measures["Check detail"]
    assert why in made.notes[0]


def test_exported_totals_and_their_measure_number_the_columns_alike(cafe):
    listed = re.findall(r'\{"gold\.(\w+)", "?(\w+)"?\}', cafe.query("Exported totals"))
    loaded = re.findall(r"(\d), \w+\(\w+\('(\w+)'(?:\[(\w+))?", cafe.measures["Export loaded"])
    assert len(listed) == 5
    assert [(int(n), name, column.lower() or "null") for n, name, column in loaded] == [
        (number, *each) for number, each in enumerate(listed, start=1)
    ]


def test_a_workspace_fills_the_parameters():
    made = project(connection=Connection("https://lake/export", "host", "/sql/1", 'c"at'))
    values = {e.name: e.expression.split(" meta ")[0] for e in made.model.root.all("expression")}
    assert (values["DataSource"], values["DatabricksCatalog"]) == ('"Databricks"', '"c""at"')


def test_without_a_declaration_there_is_one_project_of_every_summary_by_day():
    assert {"Revenue", "Cash"} <= project("").measures.keys()
    with pytest.raises(UsageError, match="Gold has none by day"):
        project("", {"plain": table("plain", {"amount": MONEY})})


def test_users_text_stays_text():
    made, one_line = awkward_project(), AWKWARD.partition("\n")[0]
    assert made.notes == ()
    assert read_m_text(m_text(AWKWARD)) == AWKWARD
    written = made.query("calendar table")
    assert '<> "a\'b""c]d[e #(#)(lf) #(0060)#(0060)#(0060) {{ 7*7 }} << 7*7 >> <% x %>' in written
    assert "#(000A)#(0009)table x#(2028)y" in written
    assert made.model.tables["o'clock =:x"].description == f"{one_line}\ntable x\ny"
    escaped = one_line.replace("]", "]]")
    assert made.measures["Same"] == f"DIVIDE([{escaped}], [{escaped}])"
    assert "SUM('o''clock =:x'[" in made.measures[one_line]
    assert "odd.SemanticModel/definition/tables/o'clock =%3Ax.tmdl" in made.files
    titles = [
        each["visual"]["visualContainerObjects"]["title"][0]["properties"]["text"]["expr"]
        for each in made.documents("visual.json").values()
        if each["visual"]["visualType"] == "lineChart"
    ]
    assert {"Literal": {"Value": "'a''b" + one_line[3:] + " by day'"}} in titles
