"""Choose the files of a project that a backup holds."""

import os
import re
from pathlib import Path

from lakeweir.project.files import Files, named
from lakeweir.project.layout import Layout

_FILES = (
    *("weir.yml", "powerbi.yml", "databricks.yml", ".weir-release.json"),
    *(".gitignore", "README.md", ".vscode/settings.json"),
)
_FOLDERS = ("rules", "catalog", "dbt", "generators", "infra", "runbooks", ".github/workflows")
_LEFT_OUT = re.compile(
    r"dbt/(target|logs)"
    r"|.*/(\.(?!terraform\.lock\.hcl$)[^/]*|__pycache__|profiles\.ya?ml)"
    r"|.*(\.tfstate[^/]*|\.tfplan|_override\.tf|\.duckdb(\.wal)?|\.(env|key|pem|pfx|p12))"
    r"|(dbt|infra|generators)/(.*/)?(secrets?|credentials)(\.(json|toml|(auto\.)?tfvars))?",
    re.IGNORECASE,
)


def own_files(layout: Layout) -> Files:
    """Read what people wrote, without build output, secrets, profiles or Terraform's state."""
    root = layout.root
    paths = [path for path in _FILES if (root / path).is_file()]
    for folder in _FOLDERS:
        for parent, folders, names in os.walk(root / folder, onerror=_raise, followlinks=True):
            here = Path(parent).relative_to(root).as_posix()
            folders[:] = [name for name in folders if not _LEFT_OUT.fullmatch(f"{here}/{name}")]
            found = (f"{here}/{name}" for name in names)
            paths += [p for p in found if not _LEFT_OUT.fullmatch(p) and (root / p).is_file()]
    return named(root, paths)


def _raise(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error
