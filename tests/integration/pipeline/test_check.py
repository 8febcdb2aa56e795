"""`weir check` sees the project that `weir run` does, and names what is wrong with it."""

import pytest

from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from lakeweir.project.meta import Mirror, Model
from lakeweir.transform.dbt.meta import misplaced_money
from tests.lakehouse import Lakehouse
from tests.shop import RULES


def test_a_folder_called_target_is_checked_and_an_editors_lock_is_passed_over(tmp_path):
    house = Lakehouse(tmp_path, "source: s")
    model = house.write("dbt/models/target/goal.sql", "select 1 as goal")
    model.with_name(".#goal.sql").symlink_to("ada@laptop.1234")
    assert "goal: meta.grain: is required" in house.weir("check").err


@pytest.mark.parametrize(("sql", "problems"), [("-AMOUNT", 0), ("'amount'", 1), ("amount'", 0)])
def test_money_is_found_by_its_name_even_in_sql_that_does_not_parse(tmp_path, sql, problems):
    project = load_project(Layout(Lakehouse(tmp_path, RULES).root))
    mirrors = Mirror(table="sale", key="id", amounts={"paid": sql})
    fact = Model(name="fct_sale", table="gold.fct_sale", mirrors=mirrors)
    assert len(list(misplaced_money(project, [fact]))) == problems
