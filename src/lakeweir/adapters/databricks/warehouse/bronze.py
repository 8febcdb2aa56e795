"""Loading Bronze with COPY INTO, and counting its rows to check that each file landed once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from lakeweir.adapters.databricks.warehouse.quoting import render
from lakeweir.adapters.databricks.warehouse.statements import Statements
from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import BronzeFile, QueryError

_FILES_PER_CALL = 1000
# A forced load that the SDK sends twice doubles its rows, so a reload may need one of its own.
_RELOADS = 2
_LINEAGE = {
    "_delivery": "string",
    "_source_file": "string",
    "_source_row": "bigint",
    "_malformed": "string",
    "_schema_version": "string",
    "_run_id": "string",
    "_ingested_at": "timestamp",
}


@dataclass(frozen=True)
class BronzeTable:
    statements: Statements
    lake_url: str
    entity: str

    def hold_exactly(self, files: Sequence[BronzeFile]) -> None:
        parts = {self._part(file): file for file in files}
        wanted = {part: file.rows for part, file in parts.items()}
        found = {part: wanted[part] for part, file in parts.items() if file.has_landed}
        if not found or found == wanted:
            found = self._count_or_create(files)
        for attempt in range(1 + _RELOADS):
            if not (wrong := _differing(wanted, found)):
                return
            self._delete([part for part in wrong if part in found])
            # COPY INTO skips a path that it has loaded before, even if those rows are gone.
            due = {part: parts[part] for part in wrong if wanted.get(part)}
            for force in (False, True):
                chosen = (part for part in due if force == (attempt > 0 or part in found))
                self._copy({part: due[part] for part in chosen}, force=force)
            found = self._count()
        if wrong := _differing(wanted, found):
            raise ServiceError(
                f"bronze.{self.entity} has {found.get(wrong[0], 0):,} rows of {wrong[0]} after "
                f"loading it again, and the ledger has {wanted.get(wrong[0], 0):,}. "
                "`weir run --full-refresh` writes damaged parts again from the archive."
            )

    @property
    def _table(self) -> str:
        return f"bronze.{self.entity}"

    def _part(self, file: BronzeFile) -> str:
        """Return a Bronze file's name, refusing any that Databricks could read as a glob."""
        found = re.fullmatch(r"bronze/\w+/([0-9a-z][\w-]*\.parquet)", file.path, re.ASCII)
        if not found:
            raise ServiceError(f"{file.path} is not a name that intake gives {self._table}.")
        return found[1]

    def _count_or_create(self, files: Sequence[BronzeFile]) -> dict[str, int]:
        try:
            return self._count()
        except QueryError as error:
            if "TABLE_OR_VIEW_NOT_FOUND" not in str(error):
                raise
        columns = dict.fromkeys(column for file in files for column in file.columns)
        self._run("bronze_create", lineage=_LINEAGE, columns=columns)
        return {}

    def _count(self) -> dict[str, int]:
        sql = render("bronze_count", table=self._table)
        return {row["part"]: row["records"] for row in self.statements.run(sql)}

    def _delete(self, parts: Sequence[str]) -> None:
        for some in _in_calls(parts):
            self._run("bronze_delete", parts=some)

    def _copy(self, parts: Mapping[str, BronzeFile], *, force: bool) -> None:
        """Load files with COPY INTO, grouped by folder, since a renamed entity has several."""
        alike: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
        for part, file in parts.items():
            alike[f"{self.lake_url}/{file.path.rpartition('/')[0]}", file.columns].append(part)
        for (folder, columns), names in alike.items():
            for some in _in_calls(names):
                source = {"folder": folder, "parts": some, "force": force}
                self._run("bronze_copy", lineage=_LINEAGE, columns=columns, **source)

    def _run(self, template: str, **context: object) -> None:
        self.statements.run(render(template, table=self._table, **context))


def _differing(wanted: Mapping[str, int], found: Mapping[str, int]) -> list[str]:
    return sorted(part for part in {*wanted, *found} if wanted.get(part, 0) != found.get(part, 0))


def _in_calls(parts: Sequence[str]) -> Iterator[Sequence[str]]:
    return (parts[at : at + _FILES_PER_CALL] for at in range(0, len(parts), _FILES_PER_CALL))
