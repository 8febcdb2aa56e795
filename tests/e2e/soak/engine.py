"""Real tables, on DuckDB, for the seeds that run SQL. Faults strike their statements too."""

import threading
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
from lakeweir.project.layout import Layout
from lakeweir.project.settings.environments import DuckDBSettings

_READS = ("query", "tables", "labels", "browse", "browse_arrow", "write_parquet")
_WRITES = (
    *("execute", "create_schemas", "replace_table", "replace_view", "append", "drop"),
    *("land", "shred", "relabel"),
)


class Engine:
    """A `Warehouse`. DuckDB reads a folder, which has just the Parquet files that the lake has."""

    def __init__(self, lake, faults):
        self._lake, self._faults, self._folder = lake, faults, TemporaryDirectory()
        self.layout, self._copied = Layout(Path(self._folder.name)), set()
        self._duckdb = DuckDBWarehouse(self.layout, DuckDBSettings(threads=1))

    def __getattr__(self, name):
        found = getattr(self._duckdb, name)

        def call(*arguments, **options):
            effect = partial(self._up_to_date, partial(found, *arguments, **options))
            if name in _READS:
                return self._faults.read("The warehouse", effect)
            return self._faults.write("The warehouse", f"SQL: {name}", effect, is_retried=False)

        return call if name in _READS + _WRITES else found

    def start_session(self):
        """A job has no temporary table of an earlier one, whose thread had the same number."""
        self._duckdb._connections.pop(threading.get_ident(), None)

    def close(self):
        self._duckdb.__exit__()
        self._folder.cleanup()

    def rows_of(self, sql):
        """At once, and without fail."""
        return sorted(
            tuple(row.values()) for row in self._up_to_date(lambda: self._duckdb.query(sql))
        )

    def bronze(self, entity):
        return [id_ for (id_,) in self.rows_of(f"select id from bronze.{entity}")]

    def silver(self, entity):
        return [id_ for (id_,) in self.rows_of(f"select id from silver.{entity}")]

    def _up_to_date(self, effect):
        files = {each for each in self._lake.contents.items() if each[0].endswith(".parquet")}
        for path, _ in self._copied - files:
            (self.layout.lake / path).unlink()
        for path, content in files - self._copied:
            (self.layout.lake / path).parent.mkdir(parents=True, exist_ok=True)
            (self.layout.lake / path).write_bytes(content)
        self._copied = files
        return effect()
