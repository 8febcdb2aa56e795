"""Each way in which a generated project commonly fails, made in a copy of a sound one."""

import pytest

from lakeweir.outputs.powerbi import pbip
from tests.unit.outputs.powerbi.cafe import gold, project
from tests.unit.outputs.powerbi.validation.project import validate

GOLD = {name: list(table.columns) for name, table in gold().items()}
MODEL_LISTED = '"artifacts": [{"dataset": {"path": "cafe.SemanticModel"}},'


def broken(files, end, old, new):
    path = next(p for p, each in files.items() if p.endswith(end) and old.encode() in each)
    return files | {path: files[path].replace(old.encode(), new.encode(), 1)}, path


def test_the_sound_project_has_no_problem(cafe):
    assert validate("cafe", cafe.files, GOLD) == []


@pytest.mark.parametrize(
    ("end", "old", "new", "said"),
    [
        ("model.tmdl", "", "\ufeff", "byte-order mark"),
        ("report.json", "", "\ufeff", "byte-order mark"),
        ("visual.json", '"$schema"', '"schema"', "needs the $schema"),
        (".platform", '"$schema"', '"schema"', "needs the $schema"),
        ("page.json", "}\n", "", "is not JSON"),
        (".pbip", '"artifacts": [', MODEL_LISTED, "must list the report, and nothing else"),
        (".pbir", "../cafe", "../other", "must refer to ../cafe.SemanticModel"),
        (".platform", '"type": "Report"', '"type": "report"', "must have the type Report"),
        ("Lakeweir.json", '"tableAccent"', '"gridColor"', "'gridColor' is no known theme property"),
        ("Lakeweir.json", '"fontFace"', '"font"', "'font' is no known theme property"),
        ("Lakeweir.json", '"#D9822B"', '"orange"', "no colour"),
        ("report.json", "BaseThemes/", "Themes/", "which is missing"),
        ("Figures.tmdl", "\tmeasure", "\t// Ours\n\tmeasure", "no // comments"),
        ("Figures.tmdl", "'Tax share'", "Tax share", "needs single quotes"),
        ("Calendar.tmdl", "column 'Has detail'", "column Has detail", "needs single quotes"),
        ("model.tmdl", "'Exported totals'", "Exported totals", "needs single quotes"),
        ("database.tmdl", "database\n\t", "", "compatibilityLevel is no property of a file"),
        ("database.tmdl", "database\n\tcompatibilityLevel: 1601", "", "the line `database`"),
        ("Calendar.tmdl", "\ntable", "\n\ntable", "right above its object"),
        ("Calendar.tmdl", "\t\tdataType", "    dataType", "indented with spaces"),
        ("Calendar.tmdl", "\t\tdataType", "\t\t\tdataType", "indented further"),
        ("Calendar.tmdl", "dataType: int64", "dataType: integer", "no type 'integer'"),
        ("Calendar.tmdl", "isKey", "isKey\n\t\tisKey", "given twice"),
        ("Figures.tmdl", "\t\t\tDIVIDE", "\t\tDIVIDE", "has no expression"),
        ("Figures.tmdl", "'Average order'", "'TAX SHARE'", "has the name of the measure"),
        ("Calendar.tmdl", "\tcolumn Year", "\tmeasure VAT = 1\n\tcolumn Year", "has the name of"),
        ("Calendar.tmdl", "\tcolumn Year", "\tmeasure year = 1\n\tcolumn Year", "name of the col"),
        ("expressions.tmdl", "expression Days", "expression Checks", "has the name of the table"),
        ("Figures.tmdl", "[Revenue value]", "[Turnover]", "no column 'Turnover' in daily_orders"),
        ("Figures.tmdl", "[VAT]", "[Tax]", "no other measure 'Tax'"),
        ("Figures.tmdl", "ALL('daily_tills')", "ALL('tills')", "no table 'tills'"),
        ("Figures.tmdl", "[Revenue])", "[Revenue]", "not closed"),
        ("relationships.tmdl", "daily_tills.Day", "daily_tills.Date", "no column 'Date'"),
        ("relationships.tmdl", "daily_tills.Day", "daily_tills.Branch", "two types"),
        ("relationships.tmdl", "\tisActive: false\n", "", "a second way to filter fct_order"),
        ("model.tmdl", "ref table Checks", "ref table Cheques", "no table 'Cheques'"),
        ("daily_tills.tmdl", "sourceColumn: Cash", "sourceColumn: cash", "gives no column 'cash'"),
        ("daily_tills.tmdl", 'GoldTable("daily', 'GoldTable("weekly', "no table 'weekly_tills'"),
        ("fct_order.tmdl", '[#"status"]', '[#"state"]', "uses 'state'"),
        ("Calendar.tmdl", '#"Week"', '#"Fortnight"', "gives no column 'Week'"),
        ("expressions.tmdl", '"daily_tills", "day"', '"daily_tills", "on"', "no column 'on'"),
        ("visual.json", '"Property": "Revenue"', '"Property": "Sales"', "no measure 'Sales'"),
        ("visual.json", '"Property": "Town now"', '"Property": "Town"', "no column 'Town'"),
        ("visual.json", '"Entity": "Calendar"', '"Entity": "Dates"', "no table 'Dates'"),
        ("page.json", '"Name": "t"', '"Name": "u"', "no table ''"),
        ("visual.json", '"lineChart"', '"linechart"', "did you mean 'lineChart'?"),
        ("visual.json", '"Data"', '"Fields"', "exactly these roles: Data"),
        ("visual.json", '"Column"', '"Measure"', "takes only a Column"),
        ("visual.json", '"height": 80', '"height": 180', "overlaps"),
        ("visual.json", '"x": 16', '"x": -4', "within its page"),
        ("page.json", '"name": "trend"', '"name": "trends"', "must be its folder's"),
        ("pages.json", '"trend",', "", "must list exactly"),
    ],
)
def test_it_is_caught_in_the_file_that_has_it(cafe, end, old, new, said):
    files, path = broken(cafe.files, end, old, new)
    problems = validate("cafe", files, GOLD)
    assert [p for p in problems if said in p.message and path in str(p)], problems


@pytest.mark.parametrize("path", ["cafe.Report/.platform", "cafe.SemanticModel/.platform"])
def test_a_missing_file_is_caught(cafe, path):
    files = {each: content for each, content in cafe.files.items() if each != path}
    assert list(map(str, validate("cafe", files, GOLD))) == [f"{path}:1: is missing"]


def test_a_column_that_gold_lacks_is_caught(cafe):
    fewer = GOLD | {"fct_order": [name for name in GOLD["fct_order"] if name != "seat"]}
    (problem,) = validate("cafe", cafe.files, fewer)
    assert "Gold has no column 'seat' in fct_order" in problem.message


def test_every_project_that_a_test_generates_is_validated(monkeypatch):
    render = pbip.render
    monkeypatch.setattr(pbip, "render", lambda *a, **k: render(*a, **k).replace("/// ", "// "))
    with pytest.raises(AssertionError, match="no // comments"):
        project()
