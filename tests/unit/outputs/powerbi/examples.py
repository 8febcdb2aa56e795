"""What must hold of each example's Power BI projects, for the modules that build one."""

import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pytest

from tests.unit.outputs.powerbi.cafe import written
from tests.unit.outputs.powerbi.formula import function_of
from tests.unit.outputs.powerbi.microsoft import (
    needs_schemas,
    query_errors,
    report_diagnostics,
    schema_errors,
)
from tests.unit.outputs.powerbi.validation.queries import read_m_text

CHECKS = {"online": 27, "retail": 18, "sales": 5}
NOTED = {"retail": ["daily_retail_shifts.expected_close", "daily_retail_shifts.over_short"]}
_TEXT = r'"(?:[^"]|"")*"'
_SUM = r"(\d+), (?:CALCULATE\()?SUM\('(\w+)'\[(.*?)\]\)(?:, USERELATIONSHIP\('\w+'\[(.*?)\])?"


def by_day_and_currency(engine, project, table, column, day):
    """What one side of a check adds up, following its DAX, relationships and M on Gold's rows."""
    query = project.query(table)
    renamed = re.findall(rf"\{{({_TEXT}), ({_TEXT})\}}", query.partition("RenameColumns")[2])
    formulas = {read_m_text(new): f"[#{old}]" for old, new in renamed}
    for name, formula in re.findall(rf"AddColumn\(\w+, ({_TEXT}), each (.*)\),", query):
        formulas[read_m_text(name)] = formula
    related = {
        each["toColumn"]: each["fromColumn"].partition(".")[2].strip("'")
        for each in project.relationships
        if each["fromColumn"].startswith(f"{table}.") and "isActive" not in each
    }
    needed = [formulas[n] for n in (day or related["Calendar.Date"], related["Currency.Currency"])]
    needed.append(formulas[column])
    day_of, currency_of, value_of = map(function_of, needed)
    names = sorted(set(re.findall(r'\[#"(\w+)"\]', " ".join(needed))))
    rows = engine.sql(f"select {', '.join(names)}, count(*) from gold.{table} group by all")
    totals = Counter()
    for *values, times in rows.fetchall():
        row = dict(zip(names, values, strict=True))
        totals[day_of(row), currency_of(row)] += (value_of(row) or 0) * times
    return {group: total for group, total in totals.items() if total}


def generate(lakehouse, folder):
    said = lakehouse.weir("powerbi", "--out", folder, "--json")
    assert said.status == 0, said.err
    listed = {each["file"].removesuffix(".pbip"): each for each in said.json["projects"]}
    assert list(listed) in (["online", "retail"], ["sales"])
    return lakehouse, listed, [written(lakehouse, folder, name) for name in listed]


def has_its_pages_and_leaves_out_only_what_is_known(generated):
    for name, each in generated[1].items():
        pages = each["pages"]
        assert (*pages[:2], pages[-1]) == ("Overview", "Trend", "Reconciliation")
        assert pages[-2].startswith("Detail: ")
        assert [note.split()[0] for note in each["notes"]] == NOTED.get(name, [])


def loads_nobody_s_id(generated):
    for project in generated[2]:
        columns = {name for table in project.model.tables for name in project.columns(table)}
        assert not [name for name in columns if re.match("(Player|Cashier|Customer) ", name)]


def both_sides_of_every_check_are_equal_on_the_real_tables(generated):
    lakehouse, listed, projects = generated
    for project, count in zip(projects, map(CHECKS.get, listed), strict=True):
        with duckdb.connect(lakehouse.root / ".weir/warehouse.duckdb", read_only=True) as engine:
            ours, theirs = (
                {
                    number: by_day_and_currency(engine, project, *side)
                    for number, *side in re.findall(_SUM, project.measures[name])
                }
                for name in ("Check summary", "Check detail")
            )
        assert ours == theirs
        assert len(ours) == count
        assert sum(map(bool, ours.values())) > count * 0.8


def microsoft_s_validator_and_parser_find_nothing(generated):
    assert query_errors(*generated[2]) == {}
    for project in generated[2]:
        with TemporaryDirectory() as folder:
            assert report_diagnostics(project, Path(folder)) == {}


def microsoft_s_schemas_find_nothing(generated):
    assert [error for project in generated[2] for error in schema_errors(project)] == []


CLAIMS = (
    has_its_pages_and_leaves_out_only_what_is_known,
    loads_nobody_s_id,
    both_sides_of_every_check_are_equal_on_the_real_tables,
    microsoft_s_validator_and_parser_find_nothing,
    pytest.param(microsoft_s_schemas_find_nothing, marks=needs_schemas),
)
