"""Reading and changing the direct grants on a warehouse, a cluster, an app or an endpoint."""

from collections.abc import Iterable, Sequence

from databricks.sdk import WorkspaceClient

from lakeweir.adapters.databricks.compute.calls import get, send, send_each
from lakeweir.adapters.databricks.compute.definitions import Json, direct_grants

Grant = Sequence[str]


class Permissions:
    """The grants on one resource. The owner's, the admins' and inherited ones are never removed."""

    def __init__(self, client: WorkspaceClient, things: str, thing_id: str) -> None:
        self._client, self._path = client, f"/api/2.0/permissions/{things}/{thing_id}"
        self.reply = get(client, self._path)
        direct = direct_grants(self.reply)
        self._owners = [grant for grant in direct if grant[2] == "IS_OWNER"]
        self._admins = [g for g in direct if g[:2] == ["group", "admins"] and g not in self._owners]
        self.grants = [grant for grant in direct if grant not in (*self._owners, *self._admins)]
        self._needs_owner = things == "warehouses"

    def set(self, grants: Iterable[Grant]) -> None:
        wanted = [list(grant) for grant in grants]
        if (kept := [grant for grant in self.grants if grant in wanted]) != self.grants:
            self._replace(*(self._owners or self._new_owner()), *kept)
        self.add(grant for grant in wanted if grant not in kept)

    def add(self, grants: Iterable[Grant]) -> None:
        """Add grants one by one, because a grant to somebody who has since left is refused."""
        send_each(self._client, "PATCH", self._path, map(_access, grants))

    def hand_over(self, owner: Grant) -> None:
        if self._owners != [list(owner)]:
            self._replace(owner, *self.grants)

    def _replace(self, *grants: Grant) -> None:
        send(self._client, "PUT", self._path, _access(*self._admins, *grants))

    def _new_owner(self) -> list[list[str]]:
        """Return an owner's grant to this login, since a warehouse's grants need an owner."""
        if not self._needs_owner:
            return []
        name = str(self._client.current_user.me().user_name)
        return [["user" if "@" in name else "service_principal", name, "IS_OWNER"]]


def _access(*grants: Grant) -> Json:
    entries = [{f"{kind}_name": name, "permission_level": level} for kind, name, level in grants]
    return {"access_control_list": entries}
