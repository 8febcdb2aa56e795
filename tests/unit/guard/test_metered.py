"""What the job saves of `system.billing`."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import duckdb
import pytest

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.core.dialect import DUCKDB
from lakeweir.core.ports import QueryError
from lakeweir.guard.estimate.metered import read_metered, save_metered

NOW = datetime(2026, 6, 20, tzinfo=UTC)
BILLING = """
create schema system_.billing;
create table system_.billing.usage as
select workspace_id, usage_date::date as usage_date, usage_date::timestamp as usage_end_time,
    sku_name, 'AZURE' as cloud, 'DBU' as usage_unit, quantity::decimal(18, 6) as usage_quantity,
    if(coalesce(job, warehouse) is null, 'PREDICTIVE_OPTIMIZATION', sku_name)
        as billing_origin_product,
    {'job_id': job, 'warehouse_id': warehouse} as usage_metadata
from (values
    ('ours', '2026-05-31', 'SQL', 99, null, 'w'),
    ('ours', '2026-06-02', 'SQL', 10, null, 'w'),
    ('ours', '2026-06-02', 'SQL', -10, null, 'w'),
    ('ours', '2026-06-02', 'SQL', 8, null, 'w'),
    ('ours', '2026-06-12', 'SQL', 1, null, 'w'),
    ('ours', '2026-06-12', 'NEW', 3, '41', null),
    ('ours', '2026-06-12', 'NEW', 2, null, null),
    ('theirs', '2026-06-12', 'SQL', 99, null, 'x')
) as t (workspace_id, usage_date, sku_name, quantity, job, warehouse);
create table system_.billing.list_prices as
select 'SQL' as sku_name, 'AZURE' as cloud, 'DBU' as usage_unit, 'USD' as currency_code,
    first::timestamp as price_start_time, last::timestamp as price_end_time,
    {'effective_list': {'default': price}} as pricing
from (values ('2020-01-01', '2026-06-10', 0.70), ('2026-06-10', null, 1.00))
    as t (first, last, price);
"""


@pytest.fixture
def warehouse():
    """DuckDB keeps the name `system` for itself."""
    connection, asked = duckdb.connect(), []
    connection.execute(f"attach ':memory:' as system_; {BILLING}")

    def query(sql):
        asked.append(sql)
        return connection.sql(sql.replace("system.", "system_.")).to_arrow_table().to_pylist()

    return SimpleNamespace(query=query, dialect=DUCKDB, asked=asked)


def test_the_month_is_priced_as_of_each_use_with_corrections_and_for_our_workspace(
    warehouse, tmp_path
):
    lake = FolderStore(tmp_path)
    for hours in (0, 11, 12):
        save_metered(warehouse, "w", lake, NOW + timedelta(hours=hours))
    lines = [(m.product, m.dbus, m.at_list_price) for m in read_metered(lake, NOW).lines]
    assert lines == [
        ("SQL", 9, Decimal("6.60")),
        ("NEW", 3, None),
        ("PREDICTIVE_OPTIMIZATION", 2, None),
    ]
    assert (len(warehouse.asked), read_metered(lake, NOW + timedelta(days=11))) == (2, None)


def test_a_job_without_the_grant_says_so_and_goes_on(warehouse, tmp_path):
    def refuse(sql):
        raise QueryError("INSUFFICIENT_PERMISSIONS\nat line 1")

    warehouse.query = refuse
    save_metered(warehouse, "w", lake := FolderStore(tmp_path), NOW)
    assert read_metered(lake, NOW).failure == "INSUFFICIENT_PERMISSIONS"
