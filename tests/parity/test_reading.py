"""Every reading case through the staging views, on DuckDB and on Apache Spark.

Those views hold all the casts and row faults. `tests/silver` checks that DuckDB's are right.
"""

import shutil
from contextlib import closing

import pyarrow.parquet as pq
import pytest

from lakeweir.cli.session import Session
from lakeweir.intake.batch import Batch
from lakeweir.intake.ledger import Ledger
from lakeweir.pipeline.land import SCHEMAS, land
from lakeweir.pipeline.silver import Silver
from lakeweir.session.local import now
from tests.parity.pair import Compared
from tests.parity.twin import Twin
from tests.silver.reading_cases import CASES
from tests.silver.test_reading import with_every_case_delivered

pytestmark = pytest.mark.slow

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
