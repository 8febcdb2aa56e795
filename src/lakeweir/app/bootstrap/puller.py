"""The puller of an environment in Azure."""

from azure.core.credentials import TokenCredential

from lakeweir.adapters.azure.vault import KeyVault
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.ingest.pull.puller import Puller
from lakeweir.project.load import Project


def open_puller(
    project: Project, environment: CloudEnvironment, credential: TokenCredential
) -> Puller:
    """Never with the shell's variables, whose token for a sandbox would feed it to prod."""
    vault = KeyVault(environment.settings.vault_url, credential)
    return Puller(
        project, environment.landing, environment.lake, environment.leases, vault, environment.clock
    )
