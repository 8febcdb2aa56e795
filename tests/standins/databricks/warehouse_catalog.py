"""One Unity Catalog catalog. Queries go to the engine; what only Databricks has is done here."""

import json
import re
import secrets
import threading
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import sqlglot

from tests.standins.databricks.warehouse_history import History, history_handlers
from tests.standins.databricks.warehouse_labels import Labels, label_handlers
from tests.standins.databricks.warehouse_masks import Masks
from tests.standins.databricks.warehouse_tables import (
    DeltaTables,
    ParquetTables,
    nullable,
    type_name,
)
from tests.standins.databricks.warehouse_text import (
    NAME,
    bare,
    match,
    quoted,
    refuse,
    split,
    texts,
    unmasked,
)
from tests.standins.engine import StatementError

NOTHING = pa.table({})
_CLUSTERABLE = r"date|timestamp(_ntz)?|string|(tiny|small|big)?int|float|double|decimal\(.*"
_CHANGE = r"(?:merge into|delete from|update|insert into(?= \S+ replace))"
_CREATE = rf"create (or replace )?table (if not exists )?({NAME})(?:\s*\((~*)\))?"
_FILES = r"fileformat = parquet files = \((.*?)\)(?: copy_options \((.*)\))?"
_OPTIONS = r"(?: using delta)?(?: cluster by \((~*)\))?(?: tblproperties \((~*)\))?"


@dataclass
class Relation:
    kind: str
    columns: dict
    schema: pa.Schema = None
    clustered_by: tuple = ()
    copied: set = field(default_factory=set)
    """The paths that COPY INTO has loaded."""
    definition: str = None
    labels: Labels = field(default_factory=Labels)
    """Lost whenever the relation is replaced, which is the worst that the service may do."""
    history: History = field(default_factory=History)
    masks: dict = field(default_factory=dict)


class Catalog:
    def __init__(self, engine, name, lake_url, lake):
        self.name, self.lake_url, self.lake = name, lake_url, lake
        self.schemas, self.relations = set(), {}
        self.properties, self.masks = {}, Masks(self._existing)
        self._tables = (DeltaTables if engine.name == "sail" else ParquetTables)(engine.fresh())
        self._writing = defaultdict(threading.Lock)

    def run(self, sql):
        """Takes one masked statement."""
        sql = re.sub(rf"(?:`{self.name}`|\b{self.name})\.(?={NAME})", "", sql)
        sql = re.sub(rf"parquet\.`{re.escape(self.lake_url)}/([^`]+)`", self._lake_file, sql)
        if re.search(r"\binformation_schema`?\.", sql):
            return self._information(sql)
        for pattern, handler in {
            rf"{_CREATE}{_OPTIONS}(?: as\b(.*))?": self._create_table,
            rf"create or replace view ({NAME}) as\b(.*)": self._create_view,
            rf"drop (table|view) (if exists )?({NAME})": self._drop,
            r"create schema if not exists (?:\S+\.)?(\S+)": self._create_schema,
            r"show schemas in (\S+)": lambda _: pa.table({"databaseName": sorted(self.schemas)}),
            rf"describe (?:table )?extended ({NAME})( as json)?": self._describe,
            rf"copy into ({NAME}) from \((.*)\) {_FILES}": self._copy,
            rf"({_CHANGE} ({NAME}).*)": self._change,
            rf"insert (into|overwrite) ({NAME})(?: \((~*)\))? (.*)": self._insert,
            **self.masks.handlers(),
            **history_handlers(self._existing),
            **label_handlers(self._existing),
            r"((?:select|with|values|\().*)": self._query,
        }.items():
            if parts := match(pattern, sql):
                rows = handler(*parts)
                return NOTHING if rows is None else rows
        return refuse("PARSE_SYNTAX_ERROR", f"The stand-in does not know: {unmasked(sql)[:200]}")

    def _query(self, sql):
        try:
            return self._tables.sql(self.masks.as_reader(sql))
        except StatementError as error:
            if re.search(r"(?i)^(table|database).* not found", str(error)):  # As Sail puts it.
                refuse("TABLE_OR_VIEW_NOT_FOUND", error)
            raise

    def _existing(self, name):
        return self.relations.get(bare(name)) or refuse("TABLE_OR_VIEW_NOT_FOUND", name)

    def _require_place(self, name, kind):
        if bare(name).split(".")[0] not in self.schemas:
            refuse("SCHEMA_NOT_FOUND", name)
        if bare(name) in self.relations and self.relations[bare(name)].kind != kind:
            refuse("WRONG_COMMAND_FOR_OBJECT_TYPE", name)

    def _create_schema(self, name):
        self._tables.sql(f"create schema if not exists {name}")
        self.schemas.add(bare(name))

    def _create_table(self, replace, if_absent, name, columns, cluster_by, properties, query):
        self._require_place(name, "MANAGED")
        earlier = self.relations.get(bare(name))
        if earlier and not replace:
            return None if if_absent else refuse("TABLE_OR_VIEW_ALREADY_EXISTS", name)
        if columns:
            pairs = (column.split(maxsplit=1) for column in split(",", columns))
            query = f"select {', '.join(f'cast(null as {t}) as {c}' for c, t in pairs)} limit 0"
        clustered_by = tuple(map(bare, split(",", cluster_by))) if cluster_by else ()
        rows, settings = self._query(query), texts(properties or "")
        indexed = dict(zip(settings[::2], settings[1::2], strict=True))
        _check_columns(rows.schema, clustered_by, indexed.get("delta.dataSkippingNumIndexedCols"))
        self._store(name, rows, clustered_by, earlier.copied if earlier else set())
        return None

    def _store(self, name, rows, clustered_by, copied):
        schema = pa.schema((column.name, nullable(column.type)) for column in rows.schema)
        self._tables.create(bare(name), rows.cast(schema))
        columns = {column.name: type_name(column.type) for column in schema}
        table = Relation("MANAGED", columns, schema, clustered_by, copied)
        if earlier := self.relations.get(bare(name)):
            table.history, table.masks = earlier.history, self.masks.kept(earlier, columns)
            table.history.has_old_files = True
        self.relations[bare(name)] = table

    def _create_view(self, name, query):
        self._require_place(name, "VIEW")
        self._query(f"create or replace view {name} as {query}")
        described = self._query(f"describe table {name}").to_pylist()
        columns = {row["col_name"]: row["data_type"] for row in described}
        self.relations[bare(name)] = Relation("VIEW", columns, definition=unmasked(query))

    def _drop(self, kind, if_there, name):
        if if_there and bare(name) not in self.relations:
            return
        if (self._existing(name).kind == "VIEW") != (kind.lower() == "view"):
            refuse("WRONG_COMMAND_FOR_OBJECT_TYPE", name)
        if self.relations.pop(bare(name)).kind == "VIEW":
            self._tables.sql(f"drop view {name}")
        else:
            self._tables.drop(bare(name))

    def _describe(self, name, as_json):
        columns = self._existing(name).columns
        if as_json:
            described = [{"name": c, "type": {"name": kind}} for c, kind in columns.items()]
            return pa.table({"json_metadata": [json.dumps({"columns": described})]})
        rows = [*columns.items(), ("", ""), ("Provider", "delta")]
        return pa.Table.from_pylist(
            [{"col_name": c, "data_type": t, "comment": ""} for c, t in rows]
        )

    def _insert(self, mode, name, columns, query):
        table = self._existing(name)
        names = map(bare, split(",", columns)) if columns else table.columns
        rows = self._fitted(table, self._query(query).rename_columns(list(names)))
        with self._writing[bare(name)]:
            write = self._tables.append if mode.lower() == "into" else self._tables.create
            write(bare(name), rows)

    def _fitted(self, table, rows):
        columns = (
            rows[c.name] if c.name in rows.column_names else pa.nulls(len(rows), c.type)
            for c in table.schema
        )
        return pa.table(list(columns), table.schema.names).cast(table.schema)

    def _change(self, sql, name):
        table = self._existing(name)
        if found := match(rf"insert into {NAME} replace where (.*?) (select .*)", sql):
            columns = ", ".join(f"`{column}`" for column in table.columns)
            source = f"({found[1]}) as incoming ({columns})"
            if self._query(f"select 1 from {source} where not coalesce({found[0]}, false)"):
                refuse("DELTA_REPLACE_WHERE_MISMATCH", name)
        with self._writing[bare(name)]:
            self._tables.change(bare(name), table.schema, sql)
            table.history.has_soft_deletes = True

    def _copy(self, name, source, files, options):
        table, files, settings = self._existing(name), texts(files), texts(options or "")
        options = dict(zip(settings[::2], (v == "true" for v in settings[1::2]), strict=True))
        if len(files) > 1000 or options.keys() - {"force", "mergeSchema"}:
            refuse("COPY_INTO_SYNTAX_ERROR", f"{len(files)} files, with {options}")
        selected, folder = match(r"select (.*) from (\S+)", source.strip())
        paths = [f"{self._in_lake(texts(folder)[0])}/{file}" for file in files]
        due = {path: self._read(path) for path in paths}
        due = {p: rows for p, rows in due.items() if options.get("force") or p not in table.copied}
        if not due:
            return
        pieces = [_with_metadata(path, content) for path, content in due.items()]
        # Without the format option mergeSchema, one file's columns stand for all.
        read = self._tables.file_of(
            pa.concat_tables(pieces, promote_options="default").select(pieces[0].column_names)
        )
        selected = selected.replace("_metadata.file_name", "_file_name")
        rows = self._query(f"select {selected} from parquet.`{read}`")
        if added := [column for column in rows.schema if column.name not in table.columns]:
            if not options.get("mergeSchema"):
                refuse("COPY_INTO_SCHEMA_MISMATCH_WITH_TARGET_TABLE", added[0].name)
            wider = self._query(f"select * from {quoted(bare(name))}")
            for column in added:
                wider = wider.append_column(column.name, pa.nulls(len(wider), column.type))
            _check_columns(wider.schema, table.clustered_by, None)
            self._store(name, wider, table.clustered_by, table.copied)
            self._existing(name).labels = table.labels
        self._tables.append(bare(name), self._fitted(self._existing(name), rows))
        table.copied.update(due)

    def _in_lake(self, url):
        if not url.startswith(f"{self.lake_url}/"):
            refuse("NO_PARENT_EXTERNAL_LOCATION_FOR_PATH", url)
        return url.removeprefix(f"{self.lake_url}/")

    def _read(self, path):
        with self.lake.open(self.lake.stat(path) or refuse("PATH_NOT_FOUND", path)) as file:
            return file.read()

    def _lake_file(self, found):
        copy = self._tables.engine.folder / "files" / f"{secrets.token_hex(8)}.parquet"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(self._read(found[1]))
        return f"parquet.`{copy}`"

    def _information(self, sql):
        """DuckDB runs these, over the columns of `information_schema` that anything here reads."""
        relations = [(self.name, *n.split("."), r) for n, r in self.relations.copy().items()]
        place = "table_catalog table_schema table_name"
        views = {
            "schemata": ("schema_name", [(schema,) for schema in self.schemas.copy()]),
            "tables": (
                f"{place} table_type data_source_format table_owner comment",
                [
                    (*at, r.kind, r.schema and "DELTA", "owner", r.labels.comments.get(None))
                    for *at, r in relations
                ],
            ),
            "columns": (
                f"{place} ordinal_position column_name full_data_type comment",
                [
                    (*at, n, *c, r.labels.comments.get(c[0].lower()))
                    for *at, r in relations
                    for n, c in enumerate(r.columns.items())
                ],
            ),
            "views": (
                f"{place} view_definition",
                [(*at, r.definition) for *at, r in relations if r.kind == "VIEW"],
            ),
            "column_masks": (
                f"{place} column_name mask_name",
                [(*at, c, f"{self.name}.{f}") for *at, r in relations for c, f in r.masks.items()],
            ),
            "table_tags": (
                "catalog_name schema_name table_name tag_name tag_value",
                [(*at, *tag) for *at, r in relations for c, *tag in r.labels.rows() if c is None],
            ),
            "column_tags": (
                "catalog_name schema_name table_name column_name tag_name tag_value",
                [(*at, *tag) for *at, r in relations for tag in r.labels.rows() if tag[0]],
            ),
        }
        sql = re.sub(r"(?:`system`\.)?`?information_schema`?\.`?(\w+)`?", r"unity_\1", sql)
        with closing(duckdb.connect()) as connection:
            for view, (names, rows) in views.items():
                if f"unity_{view}" not in sql:
                    continue
                schema = pa.schema(
                    (n, "int32" if "position" in n else "string") for n in names.split()
                )
                records = [dict(zip(schema.names, row, strict=True)) for row in rows]
                connection.register(f"unity_{view}", pa.Table.from_pylist(records, schema))
            (query,) = sqlglot.transpile(unmasked(sql), "databricks", "duckdb")
            return connection.sql(query).to_arrow_table()


def _with_metadata(path, content):
    try:
        rows = pq.read_table(pa.BufferReader(content))
    except (pa.ArrowException, OSError):
        refuse("FAILED_READ_FILE", path)
    return rows.append_column("_file_name", pa.repeat(path.rpartition("/")[2], len(rows)))


def _check_columns(schema, clustered_by, indexed):
    """Delta's rules for a table without column mapping."""
    names = [name.lower() for name in schema.names]
    for column in schema:
        if re.search(r"[ ,;{}()\n\t=]", column.name) or names.count(column.name.lower()) > 1:
            refuse("DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES", column.name)
        if re.search("void|duration|interval", type_name(column.type)):
            refuse("DELTA_UNSUPPORTED_DATA_TYPES", column)
    if len(clustered_by) > 4 or len(set(clustered_by)) < len(clustered_by):
        refuse("DELTA_CLUSTER_BY_INVALID_NUM_COLUMNS", clustered_by)
    for name in clustered_by:
        if name not in (names if indexed == "-1" else names[: int(indexed or 32)]):
            refuse("DELTA_CLUSTERING_COLUMN_MISSING_STATS", name)
        if not re.fullmatch(_CLUSTERABLE, type_name(schema[names.index(name)].type)):
            refuse("DELTA_CLUSTERING_COLUMNS_DATATYPE_NOT_SUPPORTED", name)
