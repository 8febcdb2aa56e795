import re
import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from lakeweir.cloud.deploy.package.wheelhouse import read_lock
from tests.integration.packaging.bare_python import applying, with_dependencies
from tests.integration.packaging.packaged import CHECKOUT

PYPROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
GROUPS = PYPROJECT["dependency-groups"]
FILES = {"functions": "requirements.txt", "job": "jobs/requirements.txt"}


def pins(file):
    """An option, such as an index's address, is no requirement and fails here."""
    text = re.sub(r" \\\n +--hash=sha256:\w{64}", "", (CHECKOUT / file).read_text())
    return [Requirement(line) for line in text.splitlines()]


def declared(group):
    for entry in GROUPS[group]:
        yield from [entry] if isinstance(entry, str) else declared(entry["include-group"])


@pytest.mark.parametrize("file", FILES.values())
def test_the_cloud_gets_the_versions_that_are_tested(file):
    tested = {(pin.name, str(pin.specifier)) for pin in pins("requirements/dev.txt")}
    for pin in pins(file):
        assert (pin.name, str(pin.specifier)) in tested, "run `make lock`"
        assert pin.url is None
        assert pin.name not in ("lakeweir", "duckdb")


@pytest.mark.parametrize(("group", "file"), FILES.items())
def test_the_pins_are_all_that_the_group_needs_and_no_more(group, file):
    assert applying(map(str, pins(file))) == with_dependencies(declared(group))


def test_each_of_the_jobs_pins_has_hashes():
    locked = read_lock(CHECKOUT / FILES["job"])
    assert [pin.requirement for pin in locked] == pins(FILES["job"])
    assert all(pin.hashes for pin in locked)


@pytest.mark.parametrize("line", PYPROJECT["project"]["optional-dependencies"]["azure"])
def test_no_sdk_may_be_older_than_the_tested_one_nor_a_major_version_newer(line):
    """Their methods and models differ: the last major versions have no `send_request`."""
    asked = Requirement(line)
    tested = Version(version(asked.name))
    older = f"{tested.major}.{tested.minor - 1}" if tested.minor else f"{tested.major - 1}.9"
    tried = older, str(tested), f"{tested.major + 1}.0"
    assert [each in asked.specifier for each in tried] == [False, True, False]
