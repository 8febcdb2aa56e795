import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from tests.lakehouse import Lakehouse, weir

ROOT = Path(__file__).parents[3]
PROJECTS = [ROOT, *(settings.parent for settings in sorted(ROOT.glob("examples/*/weir.yml")))]
SHORTHAND = """
source: shop
entities:
  payment:
    kind: Events
    key: id
    checks:
    file: {sheet: 2026, century: "2000", date_order: DMY}
    currency: {code: gbp}
    columns:
      id: TEXT
      amount: {type: money, min: 0, required: yes, from: [amount, amt]}
      tier: {type: integer, allowed: [1, 2]}
pull: {kind: rest, entity: payment, url: "https://example.com/payments", paging: link}
"""


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    root = tmp_path_factory.mktemp("new")
    assert weir("init", root).status == 0
    return root


@pytest.fixture(scope="module")
def faults(new):
    def faults(schema, text):
        """As an editor reads YAML: numbers and booleans are typed, and dates are not."""
        document = json.loads(json.dumps(yaml.safe_load(text), default=str))
        validator = Draft202012Validator(json.loads(schema_file(new, schema).read_text()))
        return [error.message for error in validator.iter_errors(document)]

    return faults


def schema_file(root, name):
    return root / f".weir/schemas/{name}.json"


@pytest.mark.parametrize("name", ["weir", "rules", "catalog", "manifest"])
def test_each_is_a_valid_schema_that_the_editor_s_settings_name(new, name):
    Draft202012Validator.check_schema(json.loads(schema_file(new, name).read_text()))
    assert f'.weir/schemas/{name}.json"' in (new / ".vscode/settings.json").read_text()


@pytest.mark.parametrize("path", ["weir.yml", "rules/example.yml"])
def test_a_new_file_points_to_its_schema(new, path):
    found = re.match(r"# yaml-language-server: \$schema=(.*)", (new / path).read_text())
    assert ((new / path).parent / found[1]).is_file()


@pytest.mark.parametrize("project", PROJECTS, ids=lambda project: project.name)
def test_every_file_of_an_example_is_valid(faults, project):
    files = [("weir", project / "weir.yml")]
    files += [
        (part, file) for part in ("rules", "catalog") for file in project.glob(f"{part}/*.yml")
    ]
    assert len(files) > 1
    assert [(f.name, why) for part, f in files for why in faults(part, f.read_text())] == []


def test_the_shorthand_that_loads_is_valid(faults, problems):
    assert problems(SHORTHAND) == []
    assert faults("rules", SHORTHAND) == []


@pytest.mark.parametrize(
    ("old", "new_text"),
    [
        ("source:", "sourse:"),
        ("key:", "keys:"),
        ("min:", "minimum:"),
        ("id: TEXT", "id: txt"),
        ('"2000"', "recent"),
        ("required: yes", "required: always"),
        ("paging: link", "paging: cursor"),
    ],
)
def test_what_the_loader_refuses_is_refused(faults, problems, old, new_text):
    assert problems(SHORTHAND.replace(old, new_text))
    assert faults("rules", SHORTHAND.replace(old, new_text))


def test_a_wrong_key_is_refused_in_the_other_files_too(faults, tmp_path):
    manifest = Lakehouse(tmp_path).drop("payment", "1", "id\n1\n", as_of="2026-06-09").read_text()
    assert faults("manifest", manifest) == []
    assert faults("manifest", manifest.replace("as_of", "asof"))
    assert faults("weir", "name: shop\nbudget: {montly: 200}")
    assert faults("catalog", "entities: {payment: {columns: {id: A payment}}}") == []
    assert faults("catalog", "entities: {payment: {columns: {id: {persnal: direct}}}}")


def test_a_key_s_docstring_is_its_help(new):
    column = json.loads(schema_file(new, "rules").read_text())["$defs"]["Column"]
    assert column["properties"]["control"]["description"].startswith("Money that only checks")


def test_check_writes_them_while_there_are_problems_and_keeps_the_editor_s_settings(tmp_path):
    lakehouse = Lakehouse(tmp_path, "sourse: shop")
    mine = lakehouse.write(".vscode/settings.json", "{}")
    assert lakehouse.weir("check").status == 2
    assert not schema_file(tmp_path, "rules").exists()
    assert lakehouse.weir("check", "--write").status == 2
    assert schema_file(tmp_path, "rules").is_file()
    assert mine.read_text() == "{}"
