"""Guarding a workspace that no deployment has recorded: it was killed, or Terraform ran by hand."""

import os
from contextlib import suppress

from azure.core.credentials import TokenCredential

from lakeweir.adapters.azure.resources import ResourceManager
from lakeweir.adapters.databricks.administration import Administration
from lakeweir.adapters.databricks.sign_in import workspace_client
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.generations import admin_names, record_generation
from lakeweir.cloud.logs import log, logged_failure
from lakeweir.cloud.monitoring.unguarded import is_unguarded, note_unguarded
from lakeweir.core.errors import ServiceError
from lakeweir.guard.generation import Generation, read_generation

_RETRY_SECONDS = 10


def look_for_unguarded(
    environment: CloudEnvironment, credential: TokenCredential, run_id: str
) -> None:
    """A failure is only logged: the tick before it has done its work."""
    settings, names = environment.settings, environment.settings.names
    resources = ResourceManager(credential, str(settings.subscription), settings.management)
    with suppress(ServiceError), logged_failure("Looking for unguarded workspaces", run_id=run_id):
        workspaces = resources.workspaces_in(names.workspace_group)
        try:
            # Only the one that Terraform makes, since a teardown deletes what the record names.
            for ours in (each for each in workspaces if each.name == names.workspace):
                generation = read_generation(environment.lake)
                is_elsewhere = generation and generation.workspace_id.lower() != ours.id.lower()
                if is_elsewhere or ours.is_deleting:
                    continue
                if is_unguarded(ours, generation) and (existing := resources.existing(names)):
                    generation = record_generation(environment.lake, existing, environment.clock())
                    log("adopted", workspace=ours.id, run_id=run_id)
                if generation and not generation.has_job:
                    _make_admins(environment, credential, generation)
        finally:
            note_unguarded(environment, workspaces)


def _make_admins(
    environment: CloudEnvironment, credential: TokenCredential, generation: Generation
) -> None:
    """Signing in with the workspace's id makes the guard an admin, by its role in Azure."""
    url, workspace = generation.workspace_url, generation.workspace_id
    administration = Administration(workspace_client(url, credential, _RETRY_SECONDS, workspace))
    ids = os.environ.get("AZURE_CLIENT_ID"), os.environ.get("WEIR_SECOND_LINE_CLIENT_ID")
    for client_id, name in admin_names(environment.name, *ids).items():
        administration.make_admin(client_id, name)
