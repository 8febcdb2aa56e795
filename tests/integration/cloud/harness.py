"""A project with a dev environment, all of which is on loopback."""

import json
import shutil
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from lakeweir.app import functions
from lakeweir.app.bootstrap.azure import open_environment, open_launcher, open_routes
from lakeweir.cloud.intake.handler import Handler
from lakeweir.cloud.monitoring.alerts import TO_THE_LOG
from lakeweir.cloud.monitoring.health import read_environment_health
from lakeweir.core.records import replace_record
from lakeweir.guard.generation import GENERATION, Generation, read_generation
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project, load_settings
from tests.integration.adapters.store_contract import get
from tests.lakehouse import Lakehouse
from tests.standins.azure import arm
from tests.standins.azure.azurite import Azurite
from tests.standins.azure.identity import (
    MadeUpCredential,
    ManagedIdentity,
    require_databricks_token,
    signed_in_az,
)
from tests.standins.certificate import Certificate
from tests.standins.databricks.jobs import JOB, Jobs
from tests.standins.databricks.warehouse import SqlWarehouse
from tests.standins.mailbox import PASSWORD, USER, Mailbox
from tests.standins.rest import RestServer
from tests.unit.ingest.dock import RULES

WAREHOUSE, CATALOG = "0123abcd", "weir_dev"
LAKE_URL = "abfss://lake@account.dfs.core.windows.net"


@dataclass(frozen=True)
class Services:
    azurite: Azurite
    mailbox: Mailbox
    certificate: Certificate

    @classmethod
    @contextmanager
    def started(cls, folder):
        """Meanwhile, this process has the Function app's settings and identity."""
        certificate = Certificate(folder)
        with ExitStack() as stack:
            identity = stack.enter_context(closing(ManagedIdentity()))
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            settings = {"WEIR_ENV": "dev", "WEIR_SMTP_PASSWORD": PASSWORD} | signed_in_az(folder)
            for name, value in (settings | certificate.environment | identity.environment).items():
                patch.setenv(name, value)
            mailbox = Mailbox(certificate)
            stack.callback(mailbox.stop)
            azurite = stack.enter_context(Azurite.started(folder, certificate))
            yield cls(azurite, mailbox, certificate)


def event(path, api="PutBlob", container="landing", kind="Microsoft.Storage.BlobCreated"):
    """As Event Grid writes it to the queue."""
    subject = f"/blobServices/default/containers/{container}/blobs/{path}"
    return json.dumps({"eventType": kind, "subject": subject, "data": {"api": api}}).encode()


class Cloud(Lakehouse):
    def __init__(self, root, services, engine=None):
        """Without an engine, the warehouse can be stopped but takes no statement."""
        super().__init__(root)
        self.mailbox, self.account = services.mailbox, services.azurite.empty_account()
        self.mailbox.messages, self.mailbox.is_full, self._ahead = [], False, timedelta()
        mail = {"host": "127.0.0.1", "port": self.mailbox.port, "user": USER}
        self.configure(
            storage=services.azurite.blob_url,
            recipients=["books@example.com", "ops@example.com"],
            mail=mail | {"sender": "weir@example.com"},
        )
        self.lake, self.landing = self.environment.lake, self.environment.landing
        self.ledger, self.server = Ledger(self.lake), RestServer(require_databricks_token)
        place = {"warehouse_id": WAREHOUSE, "catalog": CATALOG, "lake_url": LAKE_URL}
        self.warehouse = (
            SqlWarehouse(self.server, engine, **place, lake=self.lake)
            if engine
            else SimpleNamespace(id=WAREHOUSE)
        )
        self.jobs = Jobs(self.server, self.warehouse)
        self.generation = Generation(
            number=1, workspace_id=arm.WORKSPACE, workspace_url=self.server.url, job_id=JOB, **place
        )
        self.change_generation()

    @classmethod
    def of_payments(cls, root, services):
        return cls(Lakehouse(root, RULES).root, services)

    def close(self):
        self.server.close()

    def configure(self, **changes):
        settings = yaml.safe_load((self.root / "weir.yml").read_text())
        settings.setdefault("environments", {}).setdefault("dev", {}).update(changes)
        self.write("weir.yml", yaml.safe_dump(settings))
        environment = open_environment(load_settings(Layout(self.root)), "dev", MadeUpCredential())
        self.environment = replace(environment, clock=self.clock)
        functions._app.cache_clear()  # A deployment restarts the app.

    def change_generation(self, **changes):
        self.generation = self.generation.model_copy(update=changes)
        replace_record(self.lake, GENERATION, self.generation)

    @property
    def routes(self):
        return TO_THE_LOG, *open_routes(
            "test", "dev", self.environment.settings, MadeUpCredential()
        )

    def clock(self):
        return datetime.now(UTC) + self._ahead

    def wait(self, **time):
        self._ahead += timedelta(**time)

    def prepare(self, *delivery, **fields):
        """What a sender is about to upload, by path, with the manifest last."""
        manifest, outbox = self.drop(*delivery, **fields), self.root / "landing"
        files = sorted(filter(lambda f: f.is_file(), outbox.rglob("*")), key=manifest.__eq__)
        contents = {file.relative_to(outbox).as_posix(): file.read_bytes() for file in files}
        shutil.rmtree(outbox)
        return contents

    def upload(self, path, content):
        """Gives the event that this raises."""
        self.account.get_blob_client("landing", path).upload_blob(content, overwrite=True)
        return event(path)

    def send(self, *delivery, **fields):
        return [self.upload(*file) for file in self.prepare(*delivery, **fields).items()]

    def handle(self, *messages):
        for message in messages:
            functions.on_event(self.root, message, "invocation")

    def deliver(self, *delivery, **fields):
        self.handle(*self.send(*delivery, **fields))

    def sweep(self):
        """The timer, and then the handlers of what it put on the queue."""
        messages = [message.encode() for message in functions.sweep(self.root, "sweep")]
        self.handle(*messages)
        return messages

    @property
    def project(self):
        return load_project(Layout(self.root))

    def handler(self, **options):
        return Handler(self.project, self.environment, "invocation", **options)

    def launcher(self):
        return open_launcher(self.environment, read_generation(self.lake), MadeUpCredential())

    def causes(self):
        return [problem.cause for problem in read_environment_health(self.environment).problems]

    def verdicts(self):
        """Of every attempt, oldest first."""
        attempts = self.ledger.attempts(self.ledger.accepted())
        return [(attempt.delivery, attempt.cause or attempt.status) for attempt in attempts]

    def bronze(self, column):
        """Of every row in the Parquet that the ledger names."""
        parts = (part for accepted in self.ledger.accepted() for part in accepted.reading.parts)
        tables = (pq.read_table(pa.BufferReader(get(self.lake, part.path))) for part in parts)
        return sorted(value for table in tables for value in table[column].to_pylist())

    def in_landing(self):
        return [entry.path for entry in self.landing.list()]

    def dev(self, *arguments):
        return self.weir(*arguments, "--env", "dev")
