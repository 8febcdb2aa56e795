"""Where the alerts of an environment in Azure go."""

from collections.abc import Sequence
from dataclasses import replace

from azure.core.credentials import TokenCredential

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.monitoring.alerts import TO_THE_LOG
from lakeweir.ingest.pull.secrets import Vault
from lakeweir.outputs.alerts.channels import Channels
from lakeweir.outputs.alerts.channels.mail import SmtpServer
from lakeweir.outputs.alerts.routes import LOG, Route
from lakeweir.project.settings.channels import MAIL
from lakeweir.project.settings.environments import Environment


def open_channels(
    project: str, name: str, settings: Environment, credential: TokenCredential
) -> Channels:
    def open_vault() -> Vault:
        from lakeweir.adapters.azure.vault import KeyVault  # Most invocations do without its SDK.

        return KeyVault(settings.vault_url, credential)

    return Channels(project, name, settings, open_vault)


def routes_of_the_app(
    project: str, environment: CloudEnvironment, credential: TokenCredential
) -> Sequence[Route]:
    return TO_THE_LOG, *open_channels(
        project, environment.name, environment.settings, credential
    ).routes


def routes_of_a_laptop(
    project: str, environment: CloudEnvironment, credential: TokenCredential
) -> Sequence[Route]:
    """The app's log is left to the timer, and so is mail whose password is not here."""
    left = {LOG}
    if (server := SmtpServer.of(environment.settings)) and server.lacks_password:
        left |= {
            name for name, each in environment.settings.all_channels.items() if each.type == MAIL
        }
    routes = routes_of_the_app(project, environment, credential)
    return [replace(each, send=None) if each.name in left else each for each in routes]
