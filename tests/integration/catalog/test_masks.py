"""Masks on Unity Catalog's stand-in, which works them out for one reader at a time."""

import json
from contextlib import closing

import pytest

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.core.ports import QueryError
from lakeweir.pipeline.quarantine import publish_quarantine
from lakeweir.transform.catalog.applying import apply_catalog
from tests.e2e.parity.twin import Workspace

ROW = "select 7 as id, 'b' as email, 'c' as town"
TRUE, MASKED = [(7, "b", "c")], [(None, None, "c")]


class Unity:
    def __init__(self, workspace, sketch):
        self.workspace, self.sketch = workspace, sketch
        self.catalog, self.warehouse = workspace.stand_in.catalog, workspace.warehouse()

    def apply(self, *groups):
        """The statements about masks that a new run sends."""
        self.catalog.properties["weir_personal_data_readers"] = json.dumps(groups)
        self.sign_in("the-job")
        applied = apply_catalog(
            self.sketch.known(), self.workspace.lake, self.workspace.warehouse()
        )
        return [statement for statement in applied.statements if "mask" in statement]

    def sign_in(self, reader, *groups):
        self.catalog.masks.reader, self.catalog.masks.groups = reader, set(groups)

    def seen_by(self, *reader, table="silver.person"):
        self.sign_in(*reader)
        rows = self.catalog.run(self.catalog.masks.select(table))
        return [tuple(row.values()) for row in rows.to_pylist()]


@pytest.fixture
def unity(sail, sketch, tmp_path):
    with closing(Workspace(sail, FolderStore(tmp_path / "lake"))) as workspace:
        unity = Unity(workspace, sketch)
        unity.warehouse.create_schemas(["silver", "gold", "ops"])
        unity.warehouse.replace_table("silver.person", ROW)
        yield unity


def test_only_the_job_and_the_named_groups_see_personal_values(unity):
    unity.apply()
    assert (unity.seen_by("the-job"), unity.seen_by("ann", "privacy")) == (TRUE, MASKED)
    unity.apply("privacy")
    assert (unity.seen_by("ann", "privacy"), unity.seen_by("bo", "analysts")) == (TRUE, MASKED)
    unity.apply()
    assert unity.seen_by("ann", "privacy") == MASKED


def test_gold_is_masked_by_lineage_and_ops_where_it_quotes_rows(unity):
    unity.sketch.model("mail", "select upper(email) as shouted, town from silver.person")
    unity.warehouse.replace_table("gold.mail", "select 'B' as shouted, 'c' as town")
    unity.warehouse.replace_table("ops.deliveries", "select 'held' as status, 'b' as detail")
    assert sum(statement.startswith("create function") for statement in unity.apply()) == 2
    assert unity.seen_by("bo", table="gold.mail") == [(None, "c")]
    assert unity.seen_by("bo", table="ops.deliveries") == [("held", None)]


def test_a_replaced_table_stays_masked_at_no_cost(unity):
    unity.apply()
    unity.warehouse.replace_table("silver.person", ROW)
    assert (unity.seen_by("bo"), unity.apply()) == (MASKED, [])


def test_a_mask_goes_only_once_the_column_is_said_not_to_be_personal(unity):
    unity.apply()
    unity.sketch.edit("catalog/people.yml", "personal: direct", "personal: none")
    unity.apply()
    assert unity.seen_by("bo") == [(None, "b", "c")]


def test_quarantine_refuses_other_readers(unity):
    assert publish_quarantine(unity.warehouse, [], []) == {}
    assert "session_user() = 'the-job'" in unity.catalog.relations["silver.quarantine"].definition
    unity.warehouse.replace_view("silver.faulty", ROW, is_restricted=True)
    query = unity.catalog.relations["silver.faulty"].definition
    assert len(unity.warehouse.query(query)) == 1
    unity.sign_in("bo", "engineers")
    with pytest.raises(QueryError, match="personal_data_readers"):
        unity.warehouse.query(query)
