"""Every reading case through the staging views, on DuckDB and on Apache Spark.

Those views hold all the casts and row faults. Silver's unit tests check that DuckDB's are right.
"""

import shutil
from contextlib import closing

import pyarrow.parquet as pq
import pytest

from lakeweir.app.session.local import now
from lakeweir.cli.session import Session
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.pipeline.steps.build import Silver
from lakeweir.pipeline.steps.land import SCHEMAS, land
from tests.e2e.parity.pair import Compared
from tests.e2e.parity.twin import Twin
from tests.unit.transform.silver.reading_cases import CASES
from tests.unit.transform.silver.test_reading import with_every_case_delivered

ENTITIES = (*CASES, "from_json", "swapped", "fuzzed", "gateway", "order", "arithmetic", "computed")
ENTITIES += ("coins",)


def typed_rows(pipeline):
    project, warehouse = pipeline.project, pipeline.warehouse
    warehouse.create_schemas(SCHEMAS)
    land(project, warehouse, Batch(now(), tuple(Ledger(pipeline.lake).accepted()), ()), {})
    silver = Silver(project, warehouse, warehouse.tables(), now)
    for entity in project.entities:
        silver.build_view(entity)

    def rows(entity):
        file = project.layout.root / f"{entity}.parquet"
        warehouse.write_parquet(f"staging.{entity}", file)
        return [row.values() for row in pq.read_table(file).to_pylist()]

    return {entity: rows(entity) for entity in project.entities}


@pytest.fixture(scope="module")
def typed(spark, tmp_path_factory):
    root = tmp_path_factory.mktemp("reading")
    laptop = Session(with_every_case_delivered(root / "laptop").root)
    with laptop.pipeline() as pipeline:
        pipeline.feed.take_in("intake", lambda done, total: None)
        shutil.copytree(laptop.layout.root, root / "twin")
        on_duckdb = typed_rows(pipeline)
    with closing(Twin(spark, root / "twin")) as twin, twin.pipeline() as pipeline:
        return on_duckdb, typed_rows(pipeline)


@pytest.mark.parametrize("entity", ENTITIES)
def test_both_engines_give_each_row_the_same_values_and_the_same_fault(typed, entity):
    compared = Compared()
    compared.add(entity, *(rows[entity] for rows in typed))
    assert compared.rows_of[entity] >= (len(CASES[entity][2]) if entity in CASES else 1)
    assert compared.differences == []


def test_no_entity_of_the_cases_is_left_out(typed):
    assert [set(rows) for rows in typed] == [set(ENTITIES)] * 2
