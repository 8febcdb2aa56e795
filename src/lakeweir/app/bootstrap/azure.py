"""An environment in Azure, reached with whichever credential its caller has."""

from datetime import UTC, datetime

from azure.core.credentials import TokenCredential

from lakeweir.adapters.azure.account import StorageAccount, quiet_sdk_logs
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.smoke import WithoutSmoke
from lakeweir.project.settings.environments import Settings


def now() -> datetime:
    return datetime.now(UTC)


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
