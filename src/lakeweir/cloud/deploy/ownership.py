"""Every name follows from `storage`, so a wrong one leads to another environment's resources."""

from collections.abc import Mapping

from lakeweir.core.errors import UsageError
from lakeweir.project.settings.names import Names


def require_own_groups(
    tags_by_group: Mapping[str, Mapping[str, str]], names: Names, project: str, environment: str
) -> None:
    for group, tags in tags_by_group.items():
        if tags.get("application") != "lakeweir" or not group.endswith("-state"):
            continue
        owner = tags.get("project"), tags.get("environment")
        retag = f"az group update --name {group} --set"
        if group == names.state_group and owner != (project, environment):
            raise UsageError(
                f"The lake {names.storage} belongs to {owner[1]} of the project {owner[0]}. Give "
                f"{environment} a `storage` of its own. If you have only renamed it, say so with "
                f"`{retag} tags.project=PROJECT tags.environment={environment}`."
            )
        if group != names.state_group and owner == (project, environment):
            raise UsageError(
                f"{environment} is deployed already, with `storage: {tags.get('lake')}`. Another "
                "name would build a second one, and leave the first billing. Put the name back; or "
                f"tear the first down, and give it up with `{retag} tags.environment=retired`."
            )
