"""What the controls of every kind of thing have in common."""

from databricks.sdk import WorkspaceClient

from lakeweir.guard.ports import Controls


class Panel:
    """One thing's controls, as they were just read. This base class is for what has none."""

    def __init__(self, client: WorkspaceClient, thing_id: str) -> None:
        self._client, self._id = client, thing_id

    def controls(self) -> Controls:
        return {}

    def change(self, changes: Controls) -> None:
        """Apply the changes, which hold only controls that it has and that differ."""
