"""Builds the Functions' zip and the job's bundle, from this Lakeweir and one project."""

import os
from dataclasses import dataclass
from pathlib import Path

from lakeweir.cloud.deploy.package.archives import JOB_PACKAGE, in_pieces, job_wheel, zipped
from lakeweir.cloud.deploy.package.wheelhouse import fetch_wheels
from lakeweir.core.errors import UsageError
from lakeweir.project.files import YAML, in_folder, named, under, write
from lakeweir.project.layout import Layout
from lakeweir.project.load import Project
from lakeweir.transform.project_files import project_files, rules_files

_LAKEWEIR = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Package:
    functions: Path
    bundle: Path
    wheel: Path


def build_package(project: Project, out: Path) -> Package:
    """Write the Functions' zip and the job's bundle to `out`, once every input has been read."""
    _check_destination(out, project.layout)
    # An installed wheel carries these files. A checkout has them beside `src/`.
    carried = _LAKEWEIR / "templates/cloud"
    hosts = carried if carried.is_dir() else _LAKEWEIR.parents[1]
    sources = in_folder(_LAKEWEIR, ".").items()
    lakeweir = under("lakeweir", {p: c for p, c in sources if not p.startswith("templates/")})

    triggers = named(hosts, ("function_app.py", "host.json", "requirements.txt"))
    triggers |= in_folder(hosts, "functions", (".py",))
    app = zipped(triggers | lakeweir | rules_files(project))

    bundle = named(hosts, ("databricks.yml",)) | in_folder(hosts, "jobs", YAML)
    job = in_folder(hosts / "jobs", ".", (".py",)) | under("project", project_files(project))
    lock = Path(os.environ.get("WEIR_JOB_REQUIREMENTS") or hosts / "jobs/requirements.txt")
    listing, pieces = in_pieces(fetch_wheels(lock))
    name, wheel = job_wheel(lakeweir | under(JOB_PACKAGE, job | {"packages.json": listing}))

    package = Package(out / "functions.zip", out / "bundle", out / "bundle/wheels" / name)
    write({f"wheels/{name}": wheel} | bundle | under("packages", pieces), package.bundle)
    for old in _wheels(package.bundle) - {package.wheel}:
        old.unlink()  # The job takes its wheel by pattern.
    for old in package.bundle.glob("packages/*.part"):
        if old.name not in pieces:
            old.unlink()
    package.functions.write_bytes(app)
    return package


def _check_destination(out: Path, layout: Layout) -> None:
    for folder in (layout.rules, layout.dbt, layout.root / "catalog"):
        if out.resolve().is_relative_to(folder.resolve()):
            raise UsageError(
                f"{out} is in {folder.name}/, which is packaged. Choose another --out."
            )
    if out.is_file():
        raise UsageError(f"{out} is a file. Name a folder with --out.")
    is_taken = any(file.is_file() for file in (out / "bundle").rglob("*"))
    if is_taken and not _wheels(out / "bundle"):
        raise UsageError(f"{out / 'bundle'} is not one that weir made. Choose another --out.")


def _wheels(bundle: Path) -> set[Path]:
    return set((bundle / "wheels").glob(f"{JOB_PACKAGE}-*.whl"))
