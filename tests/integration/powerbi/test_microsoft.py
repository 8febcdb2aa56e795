"""Microsoft's checks pass awkward projects, and are seen to fail. The examples meet them too."""

import pytest

from tests.unit.outputs.powerbi.cafe import Project, awkward_project
from tests.unit.outputs.powerbi.microsoft import (
    needs_schemas,
    query_errors,
    report_diagnostics,
    schema_errors,
)
from tests.unit.outputs.powerbi.test_validation import broken


@pytest.fixture(scope="module")
def awkward():
    return awkward_project()


def with_faults(project, *faults):
    files = project.files
    for fault in faults:
        files, _ = broken(files, *fault)
    return Project(files)


@needs_schemas
def test_the_schemas(awkward):
    assert schema_errors(awkward) == []
    faults = [("page.json", "FitToPage", "Fit"), ("visual.json", '"Ascending"', '"Up"')]
    page, visual = schema_errors(with_faults(awkward, *faults))
    assert ("page.json: 'Fit'" in page, "visual.json: 'Up'" in visual) == (True, True)


def test_the_report_validator(awkward, tmp_path):
    assert report_diagnostics(awkward, tmp_path / "sound") == {}
    faulty = with_faults(
        awkward,
        ("visual.json", '"Data"', '"Fields"'),
        ("visual.json", "strictSingleSelect", "onlyOne"),
        ("RegisteredResources/Lakeweir.json", "tableAccent", "gridColor"),
    )
    assert report_diagnostics(faulty, tmp_path / "faulty").keys() >= {
        "PBIR_ROLE_UNKNOWN",
        "PBIR_FORMATTING_PROP_UNKNOWN",
        "PBIR_THEME_PROP_UNKNOWN",
    }


def test_the_power_query_parser(awkward, cafe):
    faults = [("fct_order.tmdl", "    ),", "    )"), ("expressions.tmdl", "then null else", "then")]
    assert query_errors(awkward, with_faults(cafe, *faults)).keys() == {"fct_order", "ExportFile"}
