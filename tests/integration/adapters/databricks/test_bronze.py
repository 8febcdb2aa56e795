"""COPY INTO, against a stand-in that follows its documented rules."""

from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import BronzeFile, QueryError
from lakeweir.core.records import drafted
from tests.standins.databricks.warehouse import STATEMENTS


@pytest.fixture
def part(databricks, warehouse):
    """Writes a part of `bronze.order` as intake does."""
    warehouse.create_schemas(["bronze"])

    def write(name, **columns):
        count = len(next(iter(columns.values())))
        texts = ("_delivery", "_source_file", "_malformed", "_schema_version", "_run_id")
        lineage = {text: [name] * count for text in texts} | {
            "_source_row": range(count),
            "_ingested_at": [datetime.fromisoformat("2026-06-09")] * count,
        }
        content = pa.BufferOutputStream()
        pq.write_table(pa.table(columns | lineage), content)
        with drafted(databricks.lake, f"bronze/order/{name}.parquet") as draft:
            draft.write(content.getvalue().to_pybytes())
            draft.replace()
        return BronzeFile(f"bronze/order/{name}.parquet", tuple(columns), count)

    return write


def ids(databricks):
    return [id_ for (id_,) in databricks.stand_in.rows("select id from bronze.`order` order by id")]


def copies(databricks):
    """For each COPY INTO: how many files it named, and whether it was forced."""
    calls = (sql for sql in databricks.stand_in.statements if sql.startswith("copy into"))
    return [(sql.count(".parquet'"), "'force' = 'true'" in sql) for sql in calls]


def test_a_call_names_at_most_a_thousand_files(databricks, warehouse, part):
    warehouse.land("order", [part(f"p{n}", id=[f"{n:04}"]) for n in range(1001)])
    assert copies(databricks) == [(1000, False), (1, False)]
    assert ids(databricks) == [f"{n:04}" for n in range(1001)]


def test_only_new_files_are_copied(databricks, warehouse, part):
    first, second = part("a", id=["1", "2"]), part("b", id=["3"])
    for files in ([first], [first], [first, second]):
        warehouse.land("order", files)
    assert copies(databricks) == [(1, False), (1, False)]
    assert ids(databricks) == ["1", "2", "3"]


def test_a_file_in_the_folder_that_the_ledger_does_not_name_is_not_loaded(
    databricks, warehouse, part
):
    part("stray", id=["9"])
    warehouse.land("order", [part("a", id=["1"])])
    assert ids(databricks) == ["1"]


def test_a_path_that_copy_into_skips_is_noticed_by_counting_and_forced(databricks, warehouse, part):
    files = [part("a", id=["1"]), part("b", id=["2"])]
    warehouse.land("order", files)
    databricks.stand_in.rows("delete from bronze.`order` where id = '1'")
    warehouse.land("order", files)
    assert copies(databricks) == [(2, False), (1, False), (1, True)]
    assert ids(databricks) == ["1", "2"]


@pytest.mark.parametrize(
    "damage",
    [
        "delete from bronze.`order` where id = '1'",
        "insert into bronze.`order` select * from bronze.`order`",
        "insert into bronze.`order` (id) select 'foreign'",
    ],
)
def test_rows_that_were_lost_doubled_or_added_are_put_right(databricks, warehouse, part, damage):
    files = [part("a", id=["1", "2"])]
    warehouse.land("order", files)
    databricks.stand_in.rows(damage)
    warehouse.land("order", files)
    assert ids(databricks) == ["1", "2"]


def test_a_part_that_was_read_again_takes_the_place_of_the_old_one(databricks, warehouse, part):
    warehouse.land("order", [part("old", id=["1"])])
    warehouse.land("order", [part("new", id=["2"])])
    assert ids(databricks) == ["2"]


@pytest.mark.parametrize("is_forced", [False, True])
def test_a_copy_that_a_503_hides_lands_its_rows_once(databricks, warehouse, part, is_forced):
    files = [part("a", id=["1", "2"])]
    warehouse.land("order", files if is_forced else [])
    databricks.stand_in.rows("delete from bronze.`order` where _source_row = 0")
    # Counting comes first, and before a forced copy the deletion of what is left.
    databricks.server.delay(f"{STATEMENTS}$", 0, times=2 if is_forced else 1)
    databricks.server.fail(f"{STATEMENTS}$", after_acting=True)
    before = len(copies(databricks))
    warehouse.land("order", files)
    assert copies(databricks)[before:][:2] == [(1, is_forced)] * 2
    assert ids(databricks) == ["1", "2"]


def test_a_new_column_widens_the_table_and_any_header_is_a_name(databricks, warehouse, part):
    first = part("a", id=["1"])
    warehouse.land("order", [first])
    warehouse.land("order", [first, part("b", **{"select": ["x"], "id": ["2"], "id#2": ["y"]})])
    rows = databricks.stand_in.rows("select id, `select`, `id#2` from bronze.`order` order by id")
    assert rows == [("1", None, None), ("2", "x", "y")]


def test_a_part_with_other_rows_than_the_ledger_counted_stops_the_run(warehouse, part):
    counted = part("a", id=["1", "2"])
    part("a", id=["1"])
    with pytest.raises(ServiceError, match=r"has 1 rows of a\.parquet .* the ledger has 2"):
        warehouse.land("order", [counted])


def test_a_failed_copy_raises_and_lands_nothing(databricks, warehouse, part):
    gone = BronzeFile("bronze/order/gone.parquet", ("id",), 1)
    with pytest.raises(QueryError, match="PATH_NOT_FOUND"):
        warehouse.land("order", [part("a", id=["1"]), gone])
    assert ids(databricks) == []


@pytest.mark.parametrize("path", ["order/*.parquet", "order/a'.parquet", "../a.parquet"])
def test_a_path_that_intake_would_not_make_reaches_no_statement(databricks, warehouse, path):
    with pytest.raises(ServiceError, match="not a name that intake gives"):
        warehouse.land("order", [BronzeFile(f"bronze/{path}", ("id",), 1)])
    assert databricks.stand_in.statements == []
