"""Generating again into a folder that people and Power BI Desktop also write to."""

import json

import pytest

from lakeweir.outputs.powerbi.folder import RECORD, plan
from lakeweir.outputs.powerbi.own_tables import Connection
from tests.unit.outputs.powerbi.cafe import Project, project

EXPRESSIONS = "cafe.SemanticModel/definition/expressions.tmdl"
TILLS = "cafe.SemanticModel/definition/tables/daily_tills.tmdl"


@pytest.fixture
def folder(cafe, tmp_path):
    plan(tmp_path / "out", cafe.files).carry_out()
    return tmp_path / "out"


@pytest.fixture(scope="module")
def smaller():
    return project("reports: {cafe: {summaries: daily_orders, detail_days: 3}}").files


def edit(file, old, new):
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new))


def test_a_second_generation_changes_nothing_even_after_git_changed_the_line_endings(cafe, folder):
    edit(folder / TILLS, b"\n", b"\r\n")
    again = plan(folder, cafe.files)
    assert (again.changed, again.stale, again.edited, again.foreign) == ({}, (), (), ())
    assert "cache.abf" in (folder / ".gitignore").read_text()


def test_its_own_stale_files_and_their_folders_go_and_nothing_else(folder, smaller):
    added = "cafe.Report/definition/pages/mine/page.json"
    others = [added, "cafe.SemanticModel/.pbi/cache.abf", "notes.txt", ".gitignore"]
    for path in others:
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text("mine")
    planned = plan(folder, smaller)
    assert (TILLS in planned.stale, planned.edited, planned.foreign) == (True, (), (added,))
    planned.carry_out()
    assert Project.read(folder, "cafe").files == smaller | dict.fromkeys(others[:2], b"mine")
    assert [(folder / path).read_text() for path in others] == ["mine"] * 4
    assert not (folder / "cafe.Report/definition/pages/detail_fct_till").exists()


def test_a_changed_file_is_known_whether_it_would_be_replaced_or_removed(cafe, folder, smaller):
    edit(folder / TILLS, b"isHidden", b"isHidden\n\t\tlineageTag: 1")
    assert plan(folder, cafe.files).edited == plan(folder, smaller).edited == (TILLS,)


def test_a_file_that_it_never_wrote_counts_as_changed(cafe, tmp_path):
    (tmp_path / "cafe.pbip").write_text("{}")
    assert plan(tmp_path, cafe.files).edited == ("cafe.pbip",)


def test_a_parameter_that_someone_set_stays_and_the_others_follow(folder, smaller):
    edit(folder / EXPRESSIONS, b"ExportFolder = null meta", b'ExportFolder = "C:\\1\\g<0>" meta')
    for files in (smaller, project(connection=Connection("https://lake", "host")).files):
        planned = plan(folder, files)
        assert planned.edited == ()
        planned.carry_out()
        text = (folder / EXPRESSIONS).read_text()
        assert 'ExportFolder = "C:\\1\\g<0>" meta' in text
        assert ("DetailDays = 3 " in text) == (files is smaller)
    assert 'DatabricksHost = "host"' in text


def test_a_record_that_names_other_files_removes_none_of_them(cafe, folder):
    record = json.loads((folder / RECORD).read_text())
    for path in ("../kept.txt", "cafe.Report/../../kept.txt", "kept.txt"):
        (folder / path).write_text("mine")
        record["files"][path] = "0"
    (folder / RECORD).write_text(json.dumps(record))
    assert plan(folder, cafe.files).stale == ()
