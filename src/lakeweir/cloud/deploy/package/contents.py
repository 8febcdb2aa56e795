"""Which of Lakeweir's own files are shipped."""

import os
from pathlib import Path

from lakeweir.project.files import YAML, Files, in_folder, named, under

_PACKAGE = Path(__file__).resolve().parents[3]


def lakeweir_files() -> Files:
    """The same files whether Lakeweir is a checkout or an installed wheel."""
    files = in_folder(_PACKAGE, ".")
    return under("lakeweir", {p: c for p, c in files.items() if not p.startswith("templates/")})


def app_files() -> Files:
    app = named(_templates(), ("function_app.py", "host.json", "requirements.txt"))
    return app | in_folder(_templates(), "functions", (".py",))


def bundle_files() -> Files:
    return named(_templates(), ("databricks.yml",)) | in_folder(_templates(), "jobs", YAML)


def job_files() -> Files:
    return in_folder(_templates() / "jobs", ".", (".py",))


def job_lock() -> Path:
    return Path(os.environ.get("WEIR_JOB_REQUIREMENTS") or _templates() / "jobs/requirements.txt")


def _templates() -> Path:
    """A wheel carries them. A checkout has them beside `src/`."""
    carried = _PACKAGE / "templates" / "cloud"
    return carried if carried.is_dir() else _PACKAGE.parents[1]
