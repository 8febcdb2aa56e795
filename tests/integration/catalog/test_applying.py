"""On DuckDB, and on Unity Catalog's stand-in, over tables that are made by hand."""

import json
from contextlib import closing

import pytest

from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
from lakeweir.adapters.local.folder import FolderStore
from lakeweir.core.errors import ConfigError
from lakeweir.core.ports import Label, QueryError
from lakeweir.project.settings.environments import DuckDBSettings
from lakeweir.transform.catalog.applying import apply_catalog
from tests.e2e.parity.twin import Workspace

AWKWARD = 'It\'s "<b>" \\ ${x} {{ 1 }} ?; -- :p0 `é`\n=1+1 \\'
ROW = "select 'a' as id, 'b' as email, 'c' as town"


@pytest.fixture
def lake(tmp_path):
    return FolderStore(tmp_path / "lake")


@pytest.fixture
def unity(sail, lake):
    with closing(Workspace(sail, lake)) as workspace, workspace.warehouse() as warehouse:
        warehouse.sent = workspace.stand_in.statements
        yield warehouse


@pytest.fixture
def duck(sketch):
    with DuckDBWarehouse(sketch.project.layout, DuckDBSettings()) as warehouse:
        yield warehouse


@pytest.fixture(params=["duck", "unity"])
def warehouse(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def apply(sketch, lake, warehouse):
    sketch.model("mail", "select email, town, 1 as n from silver.person", description="Mail.")
    warehouse.create_schemas(["silver", "gold"])
    warehouse.replace_table("silver.person", ROW)
    warehouse.replace_view("gold.mail", "select email, town, 1 as n from silver.person")
    return lambda **options: apply_catalog(sketch.known(), lake, warehouse, **options)


on_unity = pytest.mark.parametrize("warehouse", ["unity"], indirect=True)


def label(warehouse, table, column=None):
    return warehouse.labels()[table].labels[column]


def test_text_arrives_as_it_was_written_and_is_sent_once(sketch, warehouse, apply):
    for text in ("Their town.", "A customer.", "Sales desk"):
        sketch.edit("catalog/people.yml", text, json.dumps(AWKWARD))
    planned = apply(dry_run=True)
    assert label(warehouse, "silver.person").comment is None
    assert apply() == planned
    assert (planned.objects, planned.columns, len(planned.personal_objects)) == (2, 6, 2)
    for place in (("silver.person",), ("silver.person", "town"), ("gold.mail", "town")):
        assert label(warehouse, *place).comment == AWKWARD
    assert apply().statements == ()


def test_a_replaced_table_gets_its_labels_back_and_no_other_is_touched(warehouse, apply):
    apply()
    before = warehouse.labels()
    warehouse.replace_table("silver.person", ROW)
    assert apply().changed_objects == ("silver.person",)
    assert warehouse.labels() == before


def test_its_own_stale_comment_goes_and_somebody_elses_stays(sketch, warehouse, apply):
    apply()
    warehouse.relabel(["comment on column gold.mail.n is 'Theirs'"])
    sketch.edit("catalog/people.yml", "meaning: Their town., ", "")
    assert len(apply().statements) == 2
    assert not label(warehouse, "silver.person", "town").comment
    assert not label(warehouse, "gold.mail", "town").comment
    assert (label(warehouse, "gold.mail", "n").comment, apply().statements) == ("Theirs", ())


@on_unity
def test_a_tables_column_comments_take_one_statement_and_a_second_apply_only_reads(
    warehouse, apply
):
    sent = [statement.split("\n")[0].split(" is ")[0] for statement in apply().statements]
    assert [
        statement for statement in sent if "person`" in statement and " mask " not in statement
    ] == [
        "alter table `silver`.`person` set tags "
        "('weir_owner' = 'Sales desk', 'weir_domain' = 'sales', 'weir_personal' = 'direct')",
        "alter table `silver`.`person` alter column `id` set tags ('weir_personal' = 'pseudonym')",
        "alter table `silver`.`person` alter column `email` set tags ('weir_personal' = 'direct')",
        "comment on table `silver`.`person`",
        "alter table `silver`.`person` alter column",
    ]
    warehouse.sent.clear()
    apply()
    assert [statement.split()[0] for statement in warehouse.sent] == ["select"]


@on_unity
def test_its_own_stale_tags_go_and_other_tags_stay(sketch, warehouse, apply):
    apply()
    warehouse.relabel(["alter table gold.mail alter column email set tags ('pii' = 'yes')"])
    sketch.edit("catalog/people.yml", "personal: direct", "personal: none")
    sketch.edit("catalog/people.yml", "Sales desk", json.dumps(" a\n" * 300))
    apply()
    assert label(warehouse, "gold.mail", "email").tags == {"pii": "yes"}
    assert label(warehouse, "gold.mail") == Label("Mail.", {})
    assert label(warehouse, "silver.person").tags["weir_owner"] == " ".join("a" * 128)
    assert apply().statements == ()


@on_unity
def test_a_refused_statement_fails_the_apply_but_stops_no_other(warehouse, apply):
    theirs = ", ".join(f"'k{n}' = 'v'" for n in range(50))
    warehouse.relabel([f"alter table silver.person set tags ({theirs})"])
    with pytest.raises(QueryError, match="QUOTA_EXCEEDED"):
        apply()
    assert len(apply(dry_run=True).statements) == 1


@pytest.mark.parametrize("warehouse", ["duck"], indirect=True)
def test_a_misspelt_entry_is_refused_since_it_would_take_a_label_away(sketch, apply):
    sketch.edit("catalog/people.yml", "email:", "emial:")
    with pytest.raises(ConfigError, match="did you mean 'email'"):
        apply()
