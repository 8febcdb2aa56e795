"""`weir check` knows the models' columns from their SQL, before anything is built."""

import pytest

from lakeweir.project.layout import Layout
from lakeweir.project.powerbi.load import declaration_problems
from tests.unit.outputs.powerbi.cafe import DECLARATION, changed, gold

GOLD = gold().values()
COLUMNS = {table.model.name: list(table.columns) for table in GOLD}


def problems(root, declaration, columns=COLUMNS):
    Layout(root).powerbi.write_text(declaration, "utf-8")
    return declaration_problems(Layout(root), (table.model for table in GOLD), columns)


@pytest.mark.parametrize(
    ("old", "new", "line", "link"),
    [
        ("show: town", "show: twn", 5, "dim_branch.twn"),
        ("key: branch", "key: brunch", 5, "dim_branch.brunch"),
        ("latest: valid_from", "latest: from", 5, "dim_branch.from"),
        ("daily_tills.cash", "daily_tills.csh", 7, "daily_tills.csh"),
        ("fct_order.seat", "fct_order.set", 10, "fct_order.set"),
        ("Till cash]\n", "Till cash]\n    personal: fct_order.mail\n", 12, "fct_order.mail"),
    ],
)
def test_a_column_that_its_model_lacks_is_named_with_its_line(tmp_path, old, new, line, link):
    (problem,) = problems(tmp_path, changed(old, new))
    assert (problem.line, f"Gold has no {link};" in problem.message) == (line, True)


def test_a_model_whose_columns_are_not_known_is_taken_on_trust(tmp_path):
    assert problems(tmp_path, DECLARATION) == []
    known = {name: columns for name, columns in COLUMNS.items() if name != "dim_branch"}
    assert problems(tmp_path, changed("show: town", "show: twn"), known) == []


def test_the_check_command_finds_a_misspelt_column(shop):
    report = "{summaries: daily, dimensions: {dim_item: {show: lable}}}"
    shop.write("powerbi.yml", f"reports:\n  sales: {report}")
    assert "Gold has no dim_item.lable; did you mean 'label'?" in shop.weir("check").err
