"""`weir sql` only reads."""

import duckdb
import pytest

from lakeweir.adapters.databricks.warehouse.read_only import require_reading
from lakeweir.core.errors import UsageError
from tests.integration.security.files import contents
from tests.lakehouse import Lakehouse

OVERWRITE = "copy sale to 'LAKE/archive/a.csv'"
PROFILE = "enable_profiling(format = 'json', save_location = 'LAKE/ledger.json')"


@pytest.fixture
def house(tmp_path):
    house = Lakehouse(tmp_path, rules="")
    house.write(".weir/lake/archive/a.csv", "a\n1\n")
    with duckdb.connect(tmp_path / ".weir/warehouse.duckdb") as connection:
        connection.execute(
            "create sequence numbers; create table sale as "
            "from (values ('pen', 'GBP', 1), ('pen', 'EUR', 2)) as sale (item, currency, amount)"
        )
    return house


def sql(house, query):
    query = query.replace("LAKE", f"{house.root}/.weir/lake").replace("ROOT", str(house.root))
    return house.weir("sql", "--json", query)


@pytest.mark.parametrize(
    "query",
    [
        f"with done as ({OVERWRITE}) from done",
        f"select (with done as ({OVERWRITE}) from done)",
        f"with done as ({OVERWRITE}) pivot sale on currency using sum(amount)",
        f"describe with done as ({OVERWRITE}) from done",
        f"explain analyze {OVERWRITE}",
        f"from query($$with done as ({OVERWRITE}) from done$$)",
        f"from json_execute_serialized_sql(json_serialize_sql($$with a as ({OVERWRITE}) from a$$))",
        "with done as (copy sale to 'ROOT/.weir/warehouse.duckdb') from done",
        "with done as (delete from sale returning *) from done",
        "copy (pivot sale on currency) to 'LAKE/new.csv'",
        "create temp table made as pivot sale on currency",
        "pivot sale on currency; drop table sale",
        f"from {PROFILE}",
        f"pivot (from sale, {PROFILE}) on currency",
        """from system.main."Enable_Logging"(storage = 'file', storage_path = 'LAKE/log')""",
        "from force_checkpoint()",
        "select nextval('numbers')",
        "attach 'LAKE/new.duckdb' (read_write)",
        "export database 'LAKE/new'",
        "set enable_external_access = true",
        "from read_text('LAKE/../../weir.yml')",
        "from glob('ROOT/*')",
        "from duckdb_secrets()",
    ],
)
def test_a_query_changes_no_file_and_reads_none_outside_the_lake(house, query):
    before = contents(house.root)
    said = sql(house, query)
    assert contents(house.root) == before
    assert said.status == 2
    assert "syntax error" not in said.err


@pytest.mark.parametrize(
    "query",
    [
        "pivot sale on currency using min(amount)",
        "pivot sale on currency in ('EUR', 'GBP') using min(amount)",
        "pivot sale on upper(currency) using min(amount) group by item; -- wide",
        "with wide as (pivot sale on currency using min(amount)) from wide",
    ],
)
def test_a_pivot_is_a_read(house, query):
    assert sql(house, query).json == [{"item": "pen", "EUR": 2, "GBP": 1}]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("describe sale", 3),
        ("summarize sale", 3),
        ("show tables", 1),
        ("unpivot sale on item, currency", 4),
        ("from 'LAKE/archive/a.csv' union all from read_csv('LAKE/archive/a.csv')", 2),
        ("with recursive up as (select 1 as n union select n + 1 from up where n < 3) from up", 3),
        ("select 'COPY_QUERY_NODE' as type, {'type': 'TABLE_FUNCTION'} from unnest([1, 2])", 2),
    ],
)
def test_other_reads_work(house, query, rows):
    assert len(sql(house, query).json) == rows


@pytest.mark.parametrize(
    "query",
    [
        "with a as (select 1) merge into t using a on true when matched then delete",
        "from a insert into t select *",
        "create table t as select 1",
        "select 1 into t",
        "execute immediate 'drop table t'",
        "-- \\\nselect 1 /*\ndrop table t -- */",
        "with a as (select r'\\') insert into t select 1 --') select 1",
        "with a as (select 1 /* /* */ ) select 1 -- */ ) insert into t select 1",
        "select HTTP_REQUEST(conn => 'c', method => 'POST', path => '/')",
        "select * from remote_query('c', query => 'select 1')",
        "select reflect('java.lang.System', 'gc')",
        "select java_method('java.lang.System', 'gc')",
        "select try_reflect('java.lang.System', 'gc')",
    ],
)
def test_only_a_read_is_sent_to_databricks(query):
    with pytest.raises(UsageError):
        require_reading(query)


def test_a_pivot_and_a_description_are_sent_to_databricks():
    for query in ("select * from t pivot (sum(a) for b in ('x')); -- wide", "describe gold.t"):
        assert require_reading(query) is None
