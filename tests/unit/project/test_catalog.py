import pytest

from lakeweir.core.errors import ConfigError
from lakeweir.project.catalog import load_catalog
from tests.lakehouse import weir

RULES = """
source: shop
entities:
  customer:
    key: id
    columns: {id: text, email: text, tier: text, note: text}
  visit:
    key: id
    columns: {id: text}
"""


@pytest.fixture
def catalog(load):
    project = load(RULES)

    def catalog(**files):
        project.layout.catalog.mkdir()
        for name, text in files.items():
            (project.layout.catalog / f"{name}.yml").write_text(text)
        return load_catalog(project.layout, project.entities)

    return catalog


def test_a_project_needs_no_catalog(load):
    project = load(RULES)
    assert load_catalog(project.layout, project.entities).personal_columns("customer") == {}


def test_several_files_are_one_catalog_and_each_has_its_own_defaults(catalog):
    loaded = catalog(
        people="owner: Ann\ndomain: sales\nentities:\n  customer: {owner: Bo}",
        gold="entities: {visit: {}}\nmodels: {fct_visit: {meaning: A visit}}",
        terms="glossary: {GGR: Stakes less winnings, Tier: {meaning: x, columns: customer.tier}}",
        empty="",
    )
    customer = loaded.entities["customer"]
    assert (customer.owner, customer.domain) == ("Bo", "sales")
    assert loaded.entities["visit"].owner is None
    assert loaded.models["fct_visit"].meaning == "A visit"
    assert loaded.glossary["GGR"].meaning == "Stakes less winnings"
    assert loaded.glossary["Tier"].columns == ("customer.tier",)


def test_only_columns_with_a_class_above_none_are_personal(catalog):
    loaded = catalog(
        all="""
        entities:
          customer:
            columns:
              id: {personal: pseudonym}
              email: {personal: Direct}
              tier: {personal: none}
              note: Whatever was typed
        """
    )
    assert loaded.personal_columns("customer") == {"id": "pseudonym", "email": "direct"}
    assert loaded.entities["customer"].columns["note"].meaning == "Whatever was typed"


def test_every_fault_is_reported_with_its_file_and_line(catalog):
    with pytest.raises(ConfigError) as raised:
        catalog(
            a="entities:\n  customer:\n    columns:\n      emial: x\n  visits: {}",
            b="entities:\n  customer: {}",
            c="entities:\n  visit:\n    columns:\n      id: {persnal: direct}",
        )
    assert str(raised.value).splitlines() == [
        "catalog/a.yml:4: entities.customer.columns.emial: no such column in the rules; "
        "did you mean 'email'?",
        "catalog/a.yml:5: entities.visits: no such entity in rules/; did you mean 'visit'?",
        "catalog/b.yml:2: entities.customer: is also described in catalog/a.yml",
        "catalog/c.yml:4: entities.visit.columns.id.persnal: unknown key; did you mean 'personal'?",
    ]


@pytest.mark.parametrize(
    ("settings", "files"),
    [("name: shop", ["catalog/a.yml"]), ("nmae: shop", ["catalog/a.yml", "weir.yml"])],
)
def test_check_reports_the_catalog_beside_everything_else(tmp_path, settings, files):
    (tmp_path / "weir.yml").write_text(settings)
    (tmp_path / "catalog").mkdir()
    (tmp_path / "catalog/a.yml").write_text("ownr: Ann")
    said = weir("check", "--project", tmp_path, "--json")
    assert said.status == 2
    assert sorted({problem["file"] for problem in said.json["problems"]}) == files


def test_a_no_break_space_is_named_with_its_line(catalog):
    with pytest.raises(ConfigError, match=r"a.yml:1: not YAML: found a no-break space"):
        catalog(a="owner:\u00a0Ann\ndomain: sales")
