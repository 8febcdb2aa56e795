"""What Azure does by itself while a command waits."""

from lakeweir.app import functions
from lakeweir.cli.session import CloudSession
from tests.integration.cloud.harness import event


class Unattended:
    """Each of a command's pauses takes a minute, in which Event Grid and the guard have a turn."""

    def __init__(self, cloud, monkeypatch):
        self.has_events = self.has_timers = True
        self._cloud, self._announced = cloud, set()
        monkeypatch.setattr(CloudSession, "pauses", lambda _: self.pass_a_minute)

    def pass_a_minute(self):
        cloud = self._cloud
        cloud.wait(minutes=1)
        if any(run.ending is None for run in cloud.jobs.runs):
            cloud.runner.finish()
        for blob in list(cloud.account.get_container_client("landing").list_blobs()):
            if self.has_events and (blob.name, blob.etag) not in self._announced:
                self._announced.add((blob.name, blob.etag))
                cloud.handle(event(blob.name))
        if self.has_timers:
            functions.guard(cloud.root, "timer")
