"""The real SDK against the stand-in: statements, names and values."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from lakeweir.adapters.databricks.warehouse.dbt import dbt_target
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.ports import QueryError
from tests.e2e.parity.twin import CATALOG, TOKEN, WAREHOUSE
from tests.standins.databricks.warehouse import STATEMENTS

SUBMIT = f"{STATEMENTS}$"
CODE = ["'; drop table x; --", "c:\\", "\\'", "${env:HOME}", "{{ 1 }}", "a\nb", "? :p0", "/* `"]


def numbers(count):
    return pa.table({"n": range(count)})


def test_nothing_wakes_the_warehouse_before_the_first_statement(databricks, warehouse):
    assert not databricks.stand_in.is_running
    assert warehouse.query("select 1 as one") == [{"one": 1}]
    assert databricks.stand_in.is_running


def test_a_failed_statement_raises_with_the_engines_reason(warehouse):
    with pytest.raises(QueryError, match="TABLE_OR_VIEW_NOT_FOUND"):
        warehouse.query("select * from ops.absent")


def test_a_reader_who_lacks_a_grant_is_told_which_list_gives_it(warehouse):
    with pytest.raises(QueryError, match="personal_data_readers"):
        warehouse.query("select raise_error('[INSUFFICIENT_PERMISSIONS] No USE SCHEMA on bronze')")


def test_a_slow_statement_is_followed_to_its_end(databricks, warehouse):
    databricks.stand_in.answers_first = ["PENDING", "RUNNING"]
    assert warehouse.query("select 1 as one") == [{"one": 1}]
    assert databricks.stand_in.cancelled == []


def test_a_statement_that_outlasts_the_patience_is_cancelled(databricks):
    impatient = databricks.warehouse(patience_seconds=0.1)
    impatient.query("select 1")
    databricks.stand_in.answers_first = ["RUNNING"] * 100
    with pytest.raises(ServiceError, match=r"did not finish in 0\.1 seconds"):
        impatient.query("select 2")
    assert databricks.stand_in.cancelled == ["select 2"]


@pytest.mark.parametrize(
    ("state", "message"),
    [("CANCELED", "was cancelled"), ("CLOSED", "was cancelled"), ("NOVEL", "does not know")],
)
def test_only_a_statement_that_succeeded_gives_rows(databricks, warehouse, state, message):
    databricks.stand_in.answers_first = [state]
    with pytest.raises(ServiceError, match=message):
        warehouse.query("select 1")


def test_an_append_that_a_503_hides_is_sent_again_and_adds_its_rows_once(databricks, warehouse):
    warehouse.create_schemas(["ops"])
    warehouse.replace_table("ops.t", numbers(1))
    databricks.server.fail(SUBMIT, after_acting=True)
    warehouse.append("ops.t", pa.table({"n": [5, 5]}))
    assert sum("insert into" in sql for sql in databricks.stand_in.statements) == 2
    assert databricks.stand_in.rows("select n from ops.t order by n") == [(0,), (5,), (5,)]


def test_a_refusal_is_a_service_error_and_no_verdict_on_the_query(databricks, warehouse):
    databricks.server.fail(SUBMIT, 403)
    with pytest.raises(ServiceError, match="could not take a request") as raised:
        warehouse.query("select 1")
    assert not isinstance(raised.value, QueryError)


def test_a_warehouse_outside_utc_is_refused(databricks, warehouse):
    databricks.stand_in.time_zone = "Europe/London"
    with pytest.raises(ServiceError, match="TIMEZONE UTC"):
        warehouse.query("select 1")


def test_a_result_in_several_chunks_comes_whole(databricks, warehouse):
    databricks.stand_in.rows_per_chunk = 3
    query = "select id from range(10) order by id"
    assert [row["id"] for row in warehouse.query(query)] == list(range(10))
    assert list(warehouse.browse(query)[1]) == [(n,) for n in range(10)]


def test_a_result_too_large_for_a_reply_comes_by_link_with_the_same_values(databricks, warehouse):
    query = (
        "select id, ? as said, cast(id / 4 as decimal(9, 2)) as amount, id > 3 as is_late, "
        "date '2026-06-09' as day, timestamp '2026-06-09 10:00:00' as moment, "
        "cast(null as string) as nothing from range(10) order by id"
    )
    in_a_reply = warehouse.query(query, ["it's"])
    databricks.stand_in.inline_bytes, databricks.stand_in.rows_per_chunk = 100, 4
    assert repr(warehouse.query(query, ["it's"])) == repr(in_a_reply)
    assert (len(in_a_reply), len(databricks.server.calls("^/results/"))) == (10, 3)


def test_a_result_that_was_cut_short_is_refused(databricks, warehouse):
    databricks.stand_in.truncates_at = 5
    with pytest.raises(ServiceError, match="cut short"):
        warehouse.query("select id from range(10)")


def test_a_download_is_tried_again_and_its_link_is_never_quoted(databricks, warehouse):
    databricks.server.fail("^/results/", times=2)
    assert list(warehouse.browse("select 1")[1]) == [(1,)]
    databricks.server.fail("^/results/", times=3)
    with pytest.raises(ServiceError, match="status 503") as raised:
        list(warehouse.browse("select 1")[1])
    assert "sig=" not in str(raised.value)


@pytest.mark.parametrize("text", CODE)
def test_text_stays_text_as_a_literal_and_as_a_parameter(warehouse, text):
    query = f"select {warehouse.dialect.literal(text)} as spelled, ? as given"
    assert warehouse.query(query, [text]) == [{"spelled": text, "given": text}]


@pytest.mark.parametrize("name", ["select", "a`b", "x`; drop table y; --", "it's", "größe ?"])
def test_a_quoted_name_stays_a_name(warehouse, name):
    assert warehouse.query(f"select ? as {warehouse.dialect.quote(name)}", [1]) == [{name: 1}]


@pytest.mark.parametrize("copies", [1, 200], ids=["spelled out", "by file"])
def test_rows_come_back_as_they_were_written(databricks, copies):
    row = {
        "amount": Decimal("-883406386745030.30"),
        "day": date(2026, 6, 9),
        "at": datetime.fromisoformat("2026-06-09 14:05:00.000001"),
        "flag": False,
        "seconds": 0.1,
        "order": 2**63 - 1,
    }
    rows = [row | {"text": text} for text in CODE] + [dict.fromkeys([*row, "text"])]
    with databricks.warehouse() as warehouse:
        warehouse.create_schemas(["ops"])
        warehouse.replace_table("ops.order", pa.Table.from_pylist(rows * copies))
        found = warehouse.query("select * from ops.`order`")
    assert sorted(found, key=repr) == sorted(rows * copies, key=repr)
    assert list(databricks.lake.list("scratch")) == []


def test_a_time_with_an_offset_is_passed_in_utc(warehouse):
    moment = datetime.fromisoformat("2026-01-01T10:00+02:00")
    (row,) = warehouse.query("select ? as given", [moment])
    assert row["given"].replace(tzinfo=UTC) == moment


def test_tables_and_views_are_listed_and_dropped_alike(warehouse):
    warehouse.create_schemas(["ops"])
    warehouse.replace_table("ops.t", numbers(1))
    warehouse.replace_view("ops.v", "select n from ops.t")
    assert warehouse.tables() == {"ops.t": {"n": "bigint"}, "ops.v": {"n": "bigint"}}
    for name in ("ops.v", "ops.t", "ops.absent"):
        warehouse.drop(name)
    assert warehouse.tables() == {}


@pytest.mark.parametrize("count", [0, 7])
def test_a_table_is_written_to_parquet_with_its_types(databricks, warehouse, tmp_path, count):
    databricks.stand_in.rows_per_chunk = 3
    warehouse.create_schemas(["gold"])
    warehouse.replace_table("gold.t", numbers(7).slice(0, count))
    warehouse.write_parquet("gold.t", tmp_path / "t.parquet")
    assert pq.read_table(tmp_path / "t.parquet").sort_by("n") == numbers(7).slice(0, count)


@pytest.mark.parametrize(
    "sql", ["drop table ops.t", "select 1; select 2", "with a as (select 1) insert into t from a"]
)
def test_a_persons_query_cannot_write(databricks, warehouse, sql):
    with pytest.raises((UsageError, QueryError)):
        warehouse.browse(sql)
    assert databricks.stand_in.statements == []


def test_a_dbt_profile_holds_no_token(databricks, monkeypatch):
    environment = {}
    monkeypatch.setattr("os.environ", environment)
    profile = yaml.safe_dump(dict(dbt_target(databricks.client, WAREHOUSE, CATALOG)))
    assert TOKEN not in profile
    assert environment == {"DBT_ENV_SECRET_WEIR_TOKEN": TOKEN}
