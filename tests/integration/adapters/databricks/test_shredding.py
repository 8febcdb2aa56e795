import pytest

from tests.standins.databricks.warehouse_history import History

RETENTION = "delta.deletedFileRetentionDuration"
OWN = {RETENTION: "interval 30 days"}
AFTER_A_KILL = {RETENTION: "interval 0 hours", "weir.retentionBefore": "interval 30 days"}


@pytest.mark.parametrize(("before", "after"), [({}, {}), (OWN, OWN), (AFTER_A_KILL, OWN)])
def test_old_rows_go_and_the_retention_comes_back(databricks, warehouse, tmp_path, before, after):
    warehouse.create_schemas(["silver"])
    for table in ("silver.a", "silver.b", "silver.b"):
        warehouse.replace_table(table, "select 1 as id")
    warehouse.replace_view("silver.v", "select * from silver.a")
    warehouse.execute("delete from silver.a where id = 1")
    a, b = (databricks.stand_in.catalog.relations[f"silver.{name}"].history for name in "ab")
    a.properties.update(before)
    stray = tmp_path / "lake/scratch/stray.parquet"
    stray.parent.mkdir(parents=True)
    stray.write_text("rows")
    assert a.has_soft_deletes

    warehouse.shred(["Silver.A", "silver.v", "silver.gone"])
    assert (a, b.has_old_files, stray.exists()) == (History(after), True, False)
    warehouse.shred()
    assert b == History()
