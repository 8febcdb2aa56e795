"""A warehouse and a Silver that keep count, under the real COPY INTO logic and the real planner."""

import re
from collections import Counter, defaultdict
from functools import lru_cache, partial
from unittest.mock import Mock

import pyarrow as pa
import pyarrow.parquet as pq

from lakeweir.adapters.databricks.warehouse.bronze import BronzeTable
from lakeweir.core.dialect import DATABRICKS
from lakeweir.core.ports import QueryError
from lakeweir.transform.results import Built, Step
from tests.e2e.soak.scheduler import START


class Warehouse:
    dialect = DATABRICKS

    def __init__(self, lake, faults):
        self._lake, self._faults = lake, faults
        self._parts, self._copied = {}, defaultdict(set)
        self.rows = {}
        """Of the tables other than Bronze's."""

    def bronze(self, entity):
        """The id of each row."""
        parts = self._parts.get(entity, Counter()).elements()
        return sorted(id_ for part in parts for id_ in self._ids(entity, part))

    def start_session(self):
        pass

    def close(self):
        pass

    def land(self, entity, files):
        BronzeTable(self, "abfss://lake", entity).hold_exactly(files)

    def run(self, sql):
        entity = re.search(r"bronze`?\.`?(\w+)", sql)[1]
        parts = re.findall(r"'([\w-]+\.parquet)'", sql)
        verb = re.search(r"^(select|create|delete|copy) ", sql, re.MULTILINE)[1]
        if verb == "select":
            return self._faults.read("The warehouse", lambda: self._count(entity))
        effects = {
            "create": lambda: self._parts.setdefault(entity, Counter()),
            "delete": lambda: [self._parts[entity].pop(part, None) for part in parts],
            "copy": lambda: self._copy(entity, parts, force="'force' = 'true'" in sql),
        }
        return self.write(f"{verb} bronze.{entity} {parts}", effects[verb])

    def tables(self):
        names = [*self.rows, *(f"bronze.{entity}" for entity in self._parts)]
        return self._faults.read("The warehouse", lambda: {name: {} for name in names})

    def create_schemas(self, schemas):
        pass

    def interrupt(self):
        pass

    def replace_table(self, table, rows):
        self.write(f"replaces {table}", lambda: self.rows.update({table: rows.to_pylist()}))

    def query(self, sql):
        assert "batch.progress" in sql
        return [row | {"is_progress": True} for row in self.rows["batch.progress"]]

    def write(self, what, effect):
        return self._faults.write("The warehouse", what, effect)

    def _count(self, entity):
        if entity not in self._parts:
            raise QueryError("TABLE_OR_VIEW_NOT_FOUND")
        return [
            {"part": part, "records": times * len(self._ids(entity, part))}
            for part, times in self._parts[entity].items()
        ]

    def _copy(self, entity, parts, *, force):
        self._parts[entity].update(p for p in parts if force or p not in self._copied[entity])
        self._copied[entity].update(parts)

    def _ids(self, entity, part):
        return _ids_in(self._lake.contents[f"bronze/{entity}/{part}"])


@lru_cache(64)
def _ids_in(parquet):
    file = pq.ParquetFile(pa.BufferReader(parquet))
    return file.read(["id"], use_threads=False)["id"].to_pylist()


class _Silver:
    """Its tables are lists of the deliveries that count. It sees only those that it is shown."""

    def __init__(self, project, warehouse, tables, clock):
        self._warehouse = warehouse

    def build_view(self, entity):
        pass

    staged = None

    def build(self, nodes, increments, on_done):
        for node in nodes:
            merge = partial(self._merge, node, increments[node.id])
            self._warehouse.write(f"builds {node.table}", merge)
        done = {"status": "ok", "started_at": START, "seconds": 1}
        return Built({node.id: Step(step=node.name, **done) for node in nodes}, [])

    def _merge(self, node, increment):
        tables, entity = self._warehouse.rows, node.entity
        counting = set() if increment.is_whole else set(tables.get(node.table, ()))
        for row in tables["batch.deliveries"]:
            is_shown = increment.is_whole or row["_delivery"] in increment.deliveries
            if row["entity"] == entity and is_shown:
                (counting.add if row["is_counted"] else counting.discard)(row["_delivery"])
        tables[node.table], tables[f"set_aside.{entity}"] = counting, []


class _Idle:
    """Stands for a step that has nothing to do."""

    def __init__(self, *arguments):
        pass

    def __getattr__(self, name):
        return lambda *arguments, **options: True

    def run(self, build_id, rehash):
        return [], None

    def check_batch(self, before):
        return []


class _AllReadable:
    def __init__(self, name, entity, *_):
        self.name, self.entity = name, entity

    def measure(self, deliveries):
        pass

    def summaries(self, accepted):
        return {}


WITHOUT_OTHER_SQL = {
    "pipeline.run.Cataloguer": _Idle,
    "pipeline.steps.ladder.Ladder": _Idle,
    "pipeline.run.Silver": _Silver,
    "pipeline.run.own_nodes": lambda *_, **options: (),
    "transform.nodes.EntitySql.version_of": lambda *_: "the same",
    "pipeline.holds.screening.TypedRows": _AllReadable,
    "pipeline.holds.screening.hold_repeats": _Idle,
    "pipeline.run.changes_of": _Idle,
    "pipeline.steps.ladder.Kept": lambda *_: Mock(),
    "pipeline.run.ensure_dbt_project": _Idle,
    "pipeline.run.refresh_generated": _Idle,
    "pipeline.run.refresh_ops": _Idle,
    "pipeline.run.declared_models": lambda *_: (),
    "pipeline.run.publish_quarantine": lambda *_: {},
    "cloud.runs.job.project_version": lambda project: "the same",
}
"""Leaves out the ladder, the catalog and `ops`, which only read what a run has loaded."""
