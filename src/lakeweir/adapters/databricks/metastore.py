"""Checking that a workspace has a Unity Catalog metastore, and what this login may create in it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import BadRequest, NotFound, PermissionDenied
from databricks.sdk.service.catalog import MetastoreAssignment
from databricks.sdk.service.iam import User

from lakeweir.adapters.databricks.compute.calls import get
from lakeweir.adapters.databricks.errors import workspace_failures

_WORKSPACE_ADMINS = "_workspace_admins_"
"""The prefix of the hidden group that gives a workspace's admins their metastore rights."""


@dataclass(frozen=True)
class UnityCatalog:
    client: WorkspaceClient

    def is_attached(self) -> bool:
        with workspace_failures("show its metastore"):
            return bool(self._assignment and self._assignment.metastore_id)

    def login(self) -> str:
        with workspace_failures("say who is signed in"):
            return str(self._me.user_name)

    def lacks(self, privileges: Iterable[str]) -> list[str] | None:
        refusals = (BadRequest, NotFound, PermissionDenied)
        with workspace_failures("list the rights on its metastore"):
            try:
                held = {privilege for _, privilege in self._grants(principal=self.login())}
            except refusals:
                return None
            # A login's own list may leave out what it has through a group, or as the owner.
            with suppress(*refusals):
                held |= {privilege for holder, privilege in self._grants() if self._is_me(holder)}
            with suppress(*refusals):
                if self._is_me(self.client.metastores.summary().owner or ""):
                    return []
        return [] if "ALL_PRIVILEGES" in held else [each for each in privileges if each not in held]

    def _grants(self, **query: object) -> Iterator[tuple[str, str]]:
        metastore = self._assignment and self._assignment.metastore_id
        path = f"/api/2.1/unity-catalog/effective-permissions/metastore/{metastore}"
        while True:
            page = get(self.client, path, max_results=0, **query)
            for each in page.get("privilege_assignments", ()):
                yield from ((each["principal"], p["privilege"]) for p in each.get("privileges", ()))
            if not page.get("next_page_token"):
                return
            query["page_token"] = page["next_page_token"]

    def _is_me(self, principal: str) -> bool:
        groups = {group.display for group in self._me.groups or ()}
        if self._assignment and principal.startswith(_WORKSPACE_ADMINS):
            return "admins" in groups and principal.endswith(f"_{self._assignment.workspace_id}")
        return principal in {*groups, self._me.user_name, "account users"}

    @cached_property
    def _me(self) -> User:
        return self.client.current_user.me()

    @cached_property
    def _assignment(self) -> MetastoreAssignment | None:
        try:
            return self.client.metastores.current()
        except OSError as error:
            if isinstance(error, NotFound) or "No metastore assigned" in str(error):
                return None
            raise
