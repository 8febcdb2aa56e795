"""Where a catalog's tables are kept: in Delta on Sail, and in plain Parquet on Apache Spark."""

import secrets
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq

from tests.standins.databricks.warehouse_text import (
    NAME,
    bare,
    match,
    quoted,
    refuse,
    split,
    unmasked,
)

_TYPES = {"int8": "tinyint", "int16": "smallint", "int32": "int", "int64": "bigint"} | {
    "bool": "boolean",
    "date32[day]": "date",
    "large_string": "string",
    "string_view": "string",
    "null": "void",
}


def type_name(kind):
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})"
    if pa.types.is_timestamp(kind):
        return "timestamp" if kind.tz else "timestamp_ntz"
    if pa.types.is_struct(kind):
        return f"struct<{','.join(f'{field.name}:{type_name(field.type)}' for field in kind)}>"
    if pa.types.is_list(kind):
        return f"array<{type_name(kind.value_type)}>"
    return _TYPES.get(str(kind), str(kind))


def nullable(kind):
    return pa.struct((f.name, nullable(f.type)) for f in kind) if pa.types.is_struct(kind) else kind


class Tables:
    """Statements come masked. `rows` always have their table's columns and types."""

    def __init__(self, engine):
        self.engine = engine

    def sql(self, sql):
        return self.engine.sql(unmasked(sql))

    def file_of(self, rows, folder=None):
        file = (folder or self.engine.folder / "files") / f"{secrets.token_hex(8)}.parquet"
        file.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(rows, file, store_schema=False)
        return file


class DeltaTables(Tables):
    def sql(self, sql):
        """Sail's patterns are Rust's, which do what Java's (?d) asks, and refuse the flag."""
        return self.engine.sql(unmasked(sql).replace("'(?d)", "'"))

    def create(self, table, rows):
        """Sail's own `create or replace` cannot change columns."""
        self.drop(table)
        source = f"parquet.`{self.file_of(rows)}`"
        self.sql(f"create table {quoted(table)} using delta as select * from {source}")

    def drop(self, table):
        self.sql(f"drop table if exists {quoted(table)}")

    def append(self, table, rows):
        self.sql(f"insert into {quoted(table)} select * from parquet.`{self.file_of(rows)}`")

    def change(self, table, schema, sql):
        self.sql(sql)


class ParquetTables(Tables):
    """Spark works out a table's next rows with a query, and they are written from here."""

    def __init__(self, engine):
        super().__init__(engine)
        self._folders = {}

    def create(self, table, rows):
        self.drop(table)
        folder = self._folders[table] = self.engine.folder / "tables" / secrets.token_hex(8)
        self.file_of(rows, folder)
        columns = ", ".join(f"`{field.name}` {type_name(field.type)}" for field in rows.schema)
        self.engine.sql(
            f"create table {quoted(table)} ({columns}) using parquet location '{folder}'"
        )

    def drop(self, table):
        if self._folders.pop(table, None):
            self.sql(f"drop table {quoted(table)}")

    def append(self, table, rows):
        self.file_of(rows, self._folders[table])
        self.sql(f"refresh table {quoted(table)}")

    def change(self, table, schema, sql):
        name = quoted(table)
        if found := match(rf"delete from {NAME} where (.*)", sql):
            rows = self.sql(f"select * from {name} where not coalesce({found[0]}, false)")
        elif found := match(rf"update {NAME} set (.*?) where (.*)", sql):
            new = _assignments(found[0])
            values = (
                _as(
                    field,
                    f"if({found[1]}, {new.get(field.name, f'`{field.name}`')}, `{field.name}`)",
                )
                for field in schema
            )
            rows = self.sql(f"select {', '.join(values)} from {name}")
        elif found := match(rf"insert into {NAME} replace where (.*?) (select .*)", sql):
            kept = f"select * from {name} where not coalesce({found[0]}, false)"
            rows = self.sql(f"{kept} union all {found[1]}")
        else:
            rows = self._merged(name, schema, sql)
        self.create(table, rows.cast(schema))

    def _merged(self, name, schema, sql):
        head, *clauses = split(r"\swhen (?=(?:not )?matched\b)", sql)
        old, source, new, on = match(
            rf"merge into {NAME} as (\w+) using (.*?) as (\w+) on (.*)", head
        )
        chosen, deletes, values = [], [], {field.name: [] for field in schema}
        for number, clause in enumerate(clauses):
            absent, test, action = match(
                r"(not )?matched(?: and (.*?))? then (delete|update set .*|insert\b.*)", clause
            )
            side = "is null" if absent else "is not null"
            chosen.append(
                f"when {new}._is_new and {old}._id {side} and ({test or 'true'}) then {number}"
            )
            if found := match(r"insert\s*\((.*)\) values\s*\((.*)\)", action):
                given = dict(
                    zip(map(bare, split(",", found[0])), split(",", found[1]), strict=True)
                )
            elif found := match("update set (.*)", action):
                given = _assignments(found[0])
            else:
                given = {}
                deletes.append(number)
            for column, value in given.items():
                values[column].append(f"when {number} then {value}")
        action = f"case {' '.join(chosen)} end"
        choose = f"case {action} when -1 then null"
        columns = (
            _as(f, f"{choose} {' '.join(values[f.name])} else {old}.`{f.name}` end") for f in schema
        )
        rows = self.sql(
            f"select {old}._id, {action} as _action, {', '.join(columns)} "
            f"from (select *, monotonically_increasing_id() as _id from {name}) as {old} "
            f"full join (select *, true as _is_new from {source}) as {new} on {on}"
        )
        fates = list(zip(rows["_id"].to_pylist(), rows["_action"].to_pylist(), strict=True))
        if any(n > 1 for id_, n in Counter(id_ for id_, _ in fates).items() if id_ is not None):
            refuse("DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE", name)
        kept = [fate != (None, None) and fate[1] not in deletes for fate in fates]
        return rows.filter(pa.array(kept, pa.bool_())).drop_columns(["_id", "_action"])


def _assignments(sql):
    pairs = (part.partition("=") for part in split(",", sql))
    return {bare(column): value for column, _, value in pairs}


def _as(field, value):
    return f"cast({value} as {type_name(field.type)}) as `{field.name}`"
