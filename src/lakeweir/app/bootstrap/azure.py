"""The adapters of an environment in Azure, for the Functions, the job and `--env`.

Every caller needs storage. The other SDKs are slow to import, and so are imported on first use.
"""

from __future__ import annotations

from datetime import UTC, datetime
from functools import cache, partial
from typing import TYPE_CHECKING

from azure.core.credentials import TokenCredential

from lakeweir.adapters.azure.account import StorageAccount, open_container, quiet_sdk_logs
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.smoke import WithoutSmoke
from lakeweir.core.ports import Leases, Store
from lakeweir.guard.generation import Generation
from lakeweir.project.settings.environments import Environment, Settings

if TYPE_CHECKING:
    from lakeweir.adapters.databricks.warehouse.tables import DatabricksWarehouse
    from lakeweir.cloud.runs import Launcher
    from lakeweir.ingest.pull import Puller, Vault
    from lakeweir.outputs.alerts import Route
    from lakeweir.project.load import Project


def now() -> datetime:
    return datetime.now(UTC)


def user_credential() -> TokenCredential:
    from lakeweir.adapters.azure.login import AzureLogin

    return AzureLogin()


def signed_in(credential: TokenCredential) -> tuple[str, str]:
    from lakeweir.adapters.azure.identity import identity_of

    return identity_of(credential)


def open_environment(
    settings: Settings, name: str, credential: TokenCredential, *, owns_logging: bool = True
) -> CloudEnvironment:
    if owns_logging:
        quiet_sdk_logs()
    environment = settings.cloud(name)
    account = StorageAccount(str(environment.storage), credential, environment.senders)
    stores = WithoutSmoke(account.landing), account.lake, account.export
    budget, unlisted = settings.budget_of(name), account.landing.unlisted
    return CloudEnvironment(name, environment, *stores, account.leases, now, budget, unlisted)


def open_backup_container(url: str) -> tuple[Store, Leases]:
    quiet_sdk_logs()
    return open_container(url, user_credential())


def open_routes(
    project: str, name: str, settings: Environment, credential: TokenCredential
) -> list[Route]:
    from lakeweir.outputs.alerts import Channels

    return Channels(project, name, settings, partial(_open_vault, settings, credential)).routes


def open_puller(
    project: Project, environment: CloudEnvironment, credential: TokenCredential
) -> Puller:
    from lakeweir.ingest.pull import Puller

    # Never the shell's variables, where a sandbox's token would feed its data to production.
    vault = _open_vault(environment.settings, credential)
    stores = environment.landing, environment.lake, environment.leases
    return Puller(project, *stores, vault, environment.clock)


def open_launcher(
    environment: CloudEnvironment, generation: Generation, credential: TokenCredential
) -> Launcher:
    from lakeweir.adapters.databricks.jobs import DatabricksWorkspace
    from lakeweir.adapters.databricks.sign_in import workspace_client
    from lakeweir.cloud.runs import Launcher

    client = cache(lambda: workspace_client(generation.workspace_url, credential))
    return Launcher(environment, generation, DatabricksWorkspace(client))


def open_warehouse(
    environment: CloudEnvironment, generation: Generation, credential: TokenCredential
) -> DatabricksWarehouse:
    from lakeweir.adapters.databricks.sign_in import workspace_client
    from lakeweir.adapters.databricks.warehouse.tables import DatabricksWarehouse

    client = workspace_client(generation.workspace_url, credential)
    place = generation.warehouse_id, generation.catalog, generation.lake_url
    return DatabricksWarehouse(client, *place, environment.lake)


def _open_vault(settings: Environment, credential: TokenCredential) -> Vault:
    from lakeweir.adapters.azure.vault import KeyVault

    return KeyVault(settings.vault_url, credential)
