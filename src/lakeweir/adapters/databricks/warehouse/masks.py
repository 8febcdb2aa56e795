"""Unity Catalog's column masks, which give null to all but the job and the named groups.

A mask on a column outlives `create or replace table`, and holds under a view. A policy on tags
would need a tag that the whole account governs, and takes minutes to notice a new one.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import NotFound, PermissionDenied

from lakeweir.adapters.databricks.errors import workspace_failures
from lakeweir.adapters.databricks.warehouse.quoting import render
from lakeweir.adapters.databricks.warehouse.statements import Statements
from lakeweir.core.ports import Labelled
from lakeweir.core.records import digest

_OURS = "weir_mask_"
_GROUPS = "weir_personal_data_readers"
"""The catalog's property in which Terraform lists the groups, as JSON."""


@dataclass
class Masks:
    client: WorkspaceClient
    statements: Statements
    catalog: str

    def restricted(self, sql: str) -> str:
        return render("restricted", rows=sql, may_see=self._may_see)

    def changes(
        self, personal: Mapping[str, Mapping[str, bool | None]], found: Mapping[str, Labelled]
    ) -> dict[str, list[str]]:
        defined = {_name(mask) for table in found.values() for mask in table.masks.values()}
        return {
            table: list(self._changes(table, columns, found[table], defined))
            for table, columns in personal.items()
            if not found[table].is_view
        }

    def _changes(
        self, table: str, personal: Mapping[str, bool | None], found: Labelled, defined: set[str]
    ) -> Iterator[str]:
        for column, is_personal in personal.items():
            has = _name(found.masks.get(column.lower(), ""))
            if not (has.startswith(_OURS) if has else is_personal):
                continue  # It needs no mask, or has one that somebody else chose.
            if is_personal is False:
                yield render("mask", table=table, column=column, function=None)
                continue
            # Named after all that it says, so that a new type or group shows as another name.
            kind = found.types[column]
            function = _OURS + digest(kind, self._may_see)[:16]
            if function not in defined:
                defined.add(function)
                yield render("mask_function", function=function, type=kind, may_see=self._may_see)
            if function != has:
                yield render("mask", table=table, column=column, function=function)

    @cached_property
    def _may_see(self) -> str:
        """The condition on a reader. Only the job makes masks, so the job is whoever asks."""
        (row,) = self.statements.run("select session_user() as job")
        properties = None
        # Without them, only the job sees the values.
        with workspace_failures("describe the catalog"), suppress(NotFound, PermissionDenied):
            properties = self.client.catalogs.get(self.catalog).properties
        groups = json.loads((properties or {}).get(_GROUPS, "[]"))
        return render("may_see", job=row["job"], groups=sorted(groups))


def _name(function: str) -> str:
    return function.rpartition(".")[2].strip("`")
