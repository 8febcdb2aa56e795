"""Puts an unrecorded workspace under guard, as after a killed deployment or a manual apply."""

from collections.abc import Mapping

from lakeweir.cloud.deploy.azure import Azure
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.generations import record_generation
from lakeweir.cloud.logs import log
from lakeweir.cloud.monitoring.unguarded import is_unguarded, note_unguarded
from lakeweir.guard.generation import read_generation


def adopt_unguarded(
    environment: CloudEnvironment, azure: Azure, admins: Mapping[str, str], run_id: str
) -> None:
    """Record an unguarded workspace, and add `admins`, given as {client id: name}, to it."""
    workspaces = azure.workspaces()
    try:
        # Only the one that Terraform makes, since a teardown deletes what the record names.
        for ours in (each for each in workspaces if each.name == azure.names.workspace):
            generation = read_generation(environment.lake)
            is_elsewhere = generation and generation.workspace_id.lower() != ours.id.lower()
            if is_elsewhere or ours.is_deleting:
                continue
            if is_unguarded(ours, generation) and (found := azure.resources.existing(azure.names)):
                generation = record_generation(environment.lake, found, environment.clock())
                log("adopted", workspace=ours.id, run_id=run_id)
            if generation and not generation.has_job:
                administration = azure.administer(generation)
                for client_id, name in admins.items():
                    administration.make_admin(client_id, name)
    finally:
        note_unguarded(environment, workspaces)
