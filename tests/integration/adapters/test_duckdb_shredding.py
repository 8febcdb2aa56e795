import secrets
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

from lakeweir.adapters.duckdb import warehouse as adapter
from lakeweir.adapters.duckdb.file import connect
from lakeweir.core.errors import ServiceError
from lakeweir.project.layout import Layout
from lakeweir.project.settings.environments import DuckDBSettings

KILLED_AT_THE_SWAP = """
import os, pathlib, sys
from tests.integration.adapters.test_duckdb_shredding import opened
def replace(self, target):
    if sys.argv[2] == "after":
        os.replace(self, target)
    os._exit(9)
pathlib.Path.replace = replace
warehouse = opened(pathlib.Path(sys.argv[1]))
warehouse.execute("create table t as select 1 as n")
warehouse.shred()
"""


def opened(root):
    return adapter.DuckDBWarehouse(Layout(root), DuckDBSettings())


def found_in(root, values):
    files = [file.read_bytes() for file in root.rglob("*") if file.is_file()]
    return {value for value in values if any(value.encode() in file for file in files)}


def test_no_byte_of_a_deleted_replaced_or_dropped_row_is_left(tmp_path):
    planted = [secrets.token_hex(6) for _ in range(7)]
    kept, *gone = planted
    database = Layout(tmp_path).database
    with opened(tmp_path) as warehouse:
        warehouse.execute("set force_compression = 'uncompressed'")
        for table, value in zip(("deleted", "updated", "dropped"), gone, strict=False):
            warehouse.execute(f"create table {table} as select unnest(['{kept}', '{value}']) as v")
        warehouse.query("checkpoint")
        warehouse.execute(
            f"delete from deleted where v <> '{kept}'",
            f"update updated set v = null where v <> '{kept}'",
            "drop table dropped",
        )
        warehouse.query("checkpoint")
        warehouse.execute(f"insert into deleted values ('{gone[3]}')")
        warehouse.execute(f"delete from deleted where v <> '{kept}'")
        database.with_suffix(".copy").write_text(gone[4])
        (spill := Path(f"{database}.tmp")).mkdir(exist_ok=True)
        (spill / "left.block").write_text(gone[5])
        assert found_in(tmp_path, planted) == set(planted)
        warehouse.shred()
        assert found_in(tmp_path, planted) == {kept}


def test_all_else_is_kept_and_later_writes_reach_the_new_file(tmp_path):
    with opened(tmp_path) as warehouse:
        warehouse.execute(
            f"copy (select 7 as n) to '{tmp_path}/part.parquet'",
            "create schema mine; create sequence ids; create type mood as enum ('ok')",
            "create table mine.z (id int primary key default nextval('ids'), m mood)",
            "create table mine.a (id int references mine.z (id), twice as (id * 2))",
            "insert into mine.z (m) values ('ok'); insert into mine.a values (1)",
            "create macro double_it(n) as n * 2",
            "create view mine.v as select double_it(n) as n from read_parquet('part.parquet')",
            "create table was (n int); create view mine.broken as from was; drop table was",
            "comment on table mine.z is 'T'; comment on column mine.z.m is 'C'",
            "comment on view mine.v is 'V'; comment on column mine.v.n is 'N'",
        )
        before = warehouse.labels()
        warehouse.shred()
        assert warehouse.labels() == before
        warehouse.execute("insert into mine.z (m) values ('ok')")
    with opened(tmp_path) as warehouse:
        rows = warehouse.query(
            "select max(z.id) as id, twice, n from mine.z, mine.a, mine.v group by all"
        )
        assert rows == [{"id": 2, "twice": 2, "n": 14}]


def test_no_writer_gets_in_while_the_file_is_closed(tmp_path, monkeypatch):
    tries = []

    def connect_after_a_rival(file, *, read_only):
        with pytest.raises(Timeout):
            FileLock(file.with_suffix(".opening")).acquire(blocking=False)
        tries.append(file)
        return connect(file, read_only=read_only)

    with opened(tmp_path) as warehouse:
        monkeypatch.setattr(adapter, "connect", connect_after_a_rival)
        warehouse.shred()
    assert tries


def test_it_is_refused_while_another_connection_would_keep_the_old_file(tmp_path):
    with opened(tmp_path) as warehouse:
        other = connect(Layout(tmp_path).database, read_only=False)
        with other, pytest.raises(ServiceError, match="cannot be replaced"):
            warehouse.shred()
        warehouse.shred()


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_kill_at_the_swap_loses_nothing(tmp_path, moment):
    command = [sys.executable, "-c", KILLED_AT_THE_SWAP, tmp_path, moment]
    assert subprocess.run(command, cwd=Path(__file__).parents[3], check=False).returncode == 9
    with opened(tmp_path) as warehouse:
        warehouse.shred()
        assert warehouse.query("from t") == [{"n": 1}]
