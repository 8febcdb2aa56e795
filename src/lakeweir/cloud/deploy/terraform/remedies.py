"""What deploying again does not fix, by the words in which Terraform reports it."""

from lakeweir.core.errors import ServiceError

UNTAINT = "Keep it, and the next deployment finishes it:\n  {terraform} untaint {address}"
"""Terraform taints what it has made but could not finish, and from then on wants it replaced."""

_REMEDIES = {
    "Error acquiring the state lock": (
        "Another deployment is under way, or one was killed. Once you are sure that none is "
        "running, free the state with the ID above:\n  {terraform} force-unlock ID"
    ),
    "needs to be imported": (
        "A deployment that was killed may have made it, and not recorded it. Adopt it first:\n"
        "  {terraform} import -var-file=../../envs/{environment}/{stack}.tfvars ADDRESS ID"
    ),
    "Instance cannot be destroyed": (
        "Undo the change that asks for that. But if {plan} calls it tainted, a deployment has "
        f"left it half made. {UNTAINT}"
    ),
    "ScopeLocked": (
        "The lake's lock keeps it. An Owner deletes the lock first, and deploying puts it back:\n"
        "  az lock delete --name keep-the-lake --resource-group {lake} --resource {lake} "
        "--resource-type Microsoft.Storage/storageAccounts"
    ),
    "on Metastore": (
        "This login lacks that right on the metastore. `weir doctor` prints the statement with "
        "which an account admin gives it."
    ),
    "Only one system topic is allowed per source": (
        "Another service, such as Defender for Storage, has made the lake's event topic first. "
        "If whoever runs that service agrees, delete the topic by the ID above:\n"
        "  az eventgrid system-topic delete --ids ID"
    ),
}


def remedies_for(error: ServiceError, **words: object) -> str:
    said = " ".join(str(error).split())  # Terraform wraps its lines.
    due = (remedy for sign, remedy in _REMEDIES.items() if sign in said)
    return "".join(f"\n{remedy.format(address='ADDRESS', **words)}\n" for remedy in due)
