"""The files that Lakeweir copies into projects."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[2]
_LOCAL = re.compile(
    r"(.*/)?(\.|__pycache__/)|(landing|export|powerbi)/|dbt/(target|logs)/|.*(\.tfstate|_override\.tf)"
)


def template_files(name: str, folder: str, parts: tuple[str, ...]) -> dict[str, Path]:
    """A wheel carries them under `name`. A checkout has them in `folder`."""
    root = _PACKAGE / "templates" / name
    if not root.is_dir():
        root = _PACKAGE.parents[1] / folder
    listed = (file for part in parts for file in (root / part, *(root / part).rglob("*")))
    found = {file.relative_to(root).as_posix(): file for file in listed if file.is_file()}
    return {path: file for path, file in found.items() if not _LOCAL.match(path)}
