"""Where a trial gives its commands: on a laptop, or to an environment whose tables are on Spark."""

import hashlib

from lakeweir.adapters.local.folder import FolderStore
from tests.e2e.periods.firm import SETTINGS
from tests.integration.adapters.store_contract import get
from tests.lakehouse import Lakehouse


class Desk:
    options = ()

    def __init__(self, root):
        self.house = Lakehouse(root, "", SETTINGS)
        self.write, self.edit = self.house.write, self.house.edit
        self.lake, self._send = FolderStore(root / ".weir/lake"), self.house.drop

    def send(self, delivery):
        fields = {
            "as_of": delivery.as_of and delivery.as_of.isoformat(),
            "supersedes": delivery.supersedes and delivery.supersedes.id,
        }
        given = {name: value for name, value in fields.items() if value}
        self._send(delivery.entity, delivery.id, delivery.text, **given)

    def weir(self, *arguments):
        said = self.house.weir(*arguments, "--json", "--debug", *self.options)
        assert said.status in (0, 1), (self.house.weir("status", *self.options).out, said.err)
        return said

    def decide(self, *arguments):
        """Gives the decision's id."""
        said = self.weir(*arguments, "--reason", "a trial", "--yes")
        assert said.status == 0, said.out
        return self.weir("decision", "list").json[-1]["id"]

    def kept_files(self):
        paths = (entry.path for top in ("closes", "reported") for entry in self.lake.list(top))
        return {path: hashlib.sha256(get(self.lake, path)).digest() for path in paths}

    def lose_the_tables(self):
        (self.house.root / ".weir/warehouse.duckdb").unlink()


class CloudDesk(Desk):
    options = "--env", "dev"

    def __init__(self, root, services, engine):
        from tests.integration.cloud.harness import Cloud
        from tests.integration.cloud.job_runner import JobRunner

        super().__init__(root)
        self.house = Cloud(root, services, engine)
        self.lake, self._send, self.close = self.house.lake, self.house.send, self.house.close
        JobRunner(self.house)
