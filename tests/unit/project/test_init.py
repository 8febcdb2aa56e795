import re

import pytest
import yaml

from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.lakehouse import weir


def test_a_new_project_loads_and_so_do_the_rules_that_it_suggests(tmp_path):
    root = tmp_path / "new/shop"
    assert weir("init", root).status == 0
    project = load_project(Layout(root))
    assert (project.settings.name, project.entities) == ("shop", {})
    assert project.layout.landing.is_dir()

    example = root / "rules/example.yml"
    _, _, suggested = example.read_text().partition("#\n")
    example.write_text(re.sub("(?m)^# ", "", suggested))
    assert list(load_project(Layout(root)).entities) == ["payment"]


@pytest.mark.parametrize(
    ("folder", "name"),
    [("My Shop!", "my_shop"), ("2026", "weir_2026"), ("no", "weir_no"), ("日本", "weir")],
)
def test_any_folder_gives_a_name_that_dbt_takes(tmp_path, folder, name):
    weir("init", tmp_path / folder)
    assert yaml.safe_load((tmp_path / folder / "dbt/dbt_project.yml").read_text())["name"] == name


def test_git_ignores_the_data_and_not_a_folder_of_models_with_the_same_name(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    weir("init", tmp_path)
    ignored = (tmp_path / ".gitignore").read_text().split()
    ours = ["/.weir/", "/landing/", "/export/", "/report*.html", "/dist/"]
    ours += ["/dbt/target/", "/dbt/logs/", ".terraform/", "*.tfstate*", "*_override.tf"]
    assert ignored == ["mine", *ours]


def test_an_example_is_a_project_that_loads(tmp_path):
    assert weir("init", tmp_path, "--example", "online-retail", "--json").json["ok"]
    assert "transaction_line" in load_project(Layout(tmp_path)).entities


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "already has weir.yml"),
        (["weir.yml"], "is a file"),
        (["new", "--example", "retail-online"], "online-retail"),
    ],
)
def test_init_that_is_refused_writes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weir.yml").write_text("mine")
    said = weir("init", *arguments)
    assert said.status == 2
    assert message in said.err
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"weir.yml": "mine"}
