"""Azure's role-based access control, as far as these rules need it."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

BLOBS = "Microsoft.Storage/storageAccounts/blobServices/containers/blobs"
MESSAGES = "Microsoft.Storage/storageAccounts/queueServices/queues/messages"

# From Azure's reference of built-in roles, less what nothing here asks for.
_BUILT_IN = {
    "Cost Management Reader": ["Microsoft.Consumption/*/read", "Microsoft.CostManagement/*/read"],
    "Key Vault Secrets User": ["Microsoft.KeyVault/vaults/secrets/getSecret/action"],
    "Storage Blob Data Reader": [f"{BLOBS}/read"],
    "Storage Blob Data Contributor": [f"{BLOBS}/{verb}" for verb in ("read", "write", "delete")],
    "Storage Blob Data Owner": [f"{BLOBS}/*"],
    "Storage Queue Data Message Sender": [f"{MESSAGES}/add/action"],
    "Storage Queue Data Contributor": [
        f"{MESSAGES}/{verb}" for verb in ("read", "write", "delete", "process/action")
    ],
}


@dataclass(frozen=True)
class Call:
    action: str
    scope: str


def actions_of(estate, assignment):
    if name := assignment["role_definition_name"]:
        assert name in _BUILT_IN, f"{assignment.address} gives {name}, which may allow anything"
        return _BUILT_IN[name]
    (definition,) = estate.at(assignment.source_of("role_definition_id"))
    return [
        *(definition["permissions.actions"] or ()),
        *(definition["permissions.data_actions"] or ()),
    ]


def covers(scope, resource_id):
    return f"{resource_id}/".lower().startswith(f"{scope}/".lower())


def allows(estate, assignment, call):
    patterns = (action.lower() for action in actions_of(estate, assignment))
    is_named = any(fnmatchcase(call.action.lower(), pattern) for pattern in patterns)
    # A plan knows no id of what it has yet to make, so a call names such a resource by its address.
    scope = assignment["scope"] or assignment.source_of("scope")
    return is_named and covers(scope, call.scope)


def refused(estate, holder, calls):
    roles = estate.roles_of(holder)
    return {call for call in calls if not any(allows(estate, role, call) for role in roles)}
