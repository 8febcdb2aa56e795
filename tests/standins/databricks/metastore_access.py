"""Whether a workspace has a metastore, and who may make what in that."""

from tests.standins.rest import RefusedError

_API = "/api/2.1/unity-catalog"
DEFAULT_RIGHTS = {
    "CREATE_CATALOG",
    "CREATE_EXTERNAL_LOCATION",
    "CREATE_SERVICE_CREDENTIAL",
    "CREATE_STORAGE_CREDENTIAL",
}


class MetastoreAccess:
    """It starts as in a workspace that was enabled automatically."""

    def __init__(self, server, number=1):
        self.is_attached, self.owner = True, "System user"
        self.grants = {f"_workspace_admins_databricks_{number}": set(DEFAULT_RIGHTS)}
        """By principal. Asked about one, it leaves out that one's groups."""
        self._assignment = {"workspace_id": number, "metastore_id": "metastore"}
        server.route("GET", f"{_API}/current-metastore-assignment", self._current)
        server.route("GET", f"{_API}/metastore_summary", lambda _: {"owner": self.owner})
        server.route("GET", f"{_API}/effective-permissions/metastore/metastore", self._rights)

    def _current(self, request):
        if not self.is_attached:
            message = "No metastore assigned for the current workspace."
            raise RefusedError(404, "METASTORE_DOES_NOT_EXIST", message)
        return self._assignment

    def _rights(self, request):
        """One to a page."""
        asked = request.only(required=["max_results"], optional=["principal", "page_token"])
        found = [
            {"principal": name, "privileges": [{"privilege": each}]}
            for name, held in self.grants.items()
            for each in sorted(held)
            if asked.get("principal", name) == name
        ]
        at = int(asked.get("page_token", 0))
        more = {"next_page_token": str(at + 1)} if found[at + 1 :] else {}
        return {"privilege_assignments": found[at : at + 1]} | more
