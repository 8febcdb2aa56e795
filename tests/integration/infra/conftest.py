import fcntl
import json
import os
from contextlib import closing

import pytest

from tests.integration.infra.azure import EVERY_CHOICE, Deployment, write_settings
from tests.integration.infra.toolchain import copy_infra
from tests.standins.azure.subscription import Subscription
from tests.standins.certificate import Certificate


class Plans:
    """The real provider's, on an empty subscription, by environment and stack.

    dev has the committed variables, and prod has every choice on. Each is made once, by whichever
    worker first asks for it.
    """

    def __init__(self, project, subscription, shared_folder):
        self.project, self._shared_folder, self._initialised = project, shared_folder, set()
        self._deployments = {
            "dev": Deployment(project, subscription, "dev"),
            "prod": Deployment(project, subscription, "prod", EVERY_CHOICE),
        }

    def __getitem__(self, key):
        environment, stack = key
        path = self._shared_folder / f"{environment}-{stack}.plan.json"
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                path.write_text(json.dumps(self._make(self._deployments[environment], stack)))
        return json.loads(path.read_text())

    def _make(self, deployment, stack):
        if stack not in self._initialised:
            deployment.keep_state_locally(stack)
            self._initialised.add(stack)
        return deployment.plan(stack)


@pytest.fixture(scope="session")
def plans(tmp_path_factory):
    project, own = tmp_path_factory.mktemp("plans"), tmp_path_factory.getbasetemp()
    shared_folder = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    with closing(Subscription(Certificate(project))) as subscription:
        copy_infra(project)
        write_settings(project, subscription.server.url)
        yield Plans(project, subscription, shared_folder)
