"""Whatever the SDKs raise comes out as one of our errors, which the callers act on."""

from contextlib import closing

import pytest
from azure.core.exceptions import ClientAuthenticationError
from databricks.sdk import WorkspaceClient

from lakeweir.adapters.azure.vault import KeyVault
from lakeweir.adapters.databricks.jobs import DatabricksWorkspace
from lakeweir.adapters.databricks.sign_in import workspace_client
from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import RefusedError
from tests.standins.azure.identity import MadeUpCredential
from tests.standins.azure.vault import Vault
from tests.standins.databricks.jobs import JOB, RUN_NOW
from tests.standins.rest import RestServer


@pytest.fixture
def server():
    with closing(RestServer()) as server:
        yield server


def launching(server):
    return DatabricksWorkspace(lambda: workspace_client(server.url, MadeUpCredential(), 1))


def test_a_sign_in_that_the_sdk_cannot_make_is_a_service_error(server):
    workspace = DatabricksWorkspace(lambda: WorkspaceClient(host=server.url, auth_type="pat"))
    with pytest.raises(ServiceError, match="could not stop warehouse w"):
        workspace.stop_unshared_warehouse("w")


def test_a_reply_without_a_run_is_no_refusal_since_one_may_have_started(server):
    server.route("POST", RUN_NOW, lambda _: {})
    with pytest.raises(ServiceError, match="run_id") as raised:
        launching(server).run_now(JOB, "token")
    assert not isinstance(raised.value, RefusedError)


def test_retries_that_run_out_say_what_kept_failing(server):
    server.fail(RUN_NOW, 503, times=999)
    with pytest.raises(ServiceError, match="told to fail"):
        launching(server).run_now(JOB, "token")


def test_a_failed_sign_in_to_the_vault_is_not_blamed_on_a_role(azure, certificate):
    class SignedOut:
        def get_token(self, *_, **__):
            raise ClientAuthenticationError("No identity is assigned.")

    with closing(Vault(certificate, {})) as vault, pytest.raises(ServiceError) as raised:
        KeyVault(vault.url, SignedOut()).read("API_TOKEN")
    assert str(raised.value).endswith("asked for api-token (ClientAuthenticationError).")
