"""Projects as earlier releases left them."""

from packaging.version import Version

from lakeweir.project.scaffold.release import installed_release, stored_releases
from tests.e2e.release import shelf
from tests.lakehouse import Lakehouse

RELEASED = {release.version: release for release in stored_releases()}
FIRST = min(RELEASED, key=Version)
LAST = max(RELEASED.keys() - {installed_release().version}, key=Version)
"""The last release that there is anything to upgrade from."""


def made_by(version, root):
    """Its stored project, with what its `weir init` copied."""
    project = Lakehouse(shelf.unpack(shelf.STORED / version, root))
    for path, text in RELEASED[version].files.items():
        project.write(path, text)
    return project


def files(project, *folders):
    found = (f for folder in folders or (".",) for f in (project.root / folder).rglob("*"))
    return {f.relative_to(project.root).as_posix(): f.read_bytes() for f in found if f.is_file()}


def actions(said):
    return {each["path"]: each["action"] for each in said.json["files"]}
