"""The job's third-party packages, from the index through the bundle to the run."""

import random
import shutil

import pytest
import yaml

from jobs.packages import unpack
from lakeweir.core.errors import ServiceError, UsageError
from tests.integration.packaging.index import Index
from tests.integration.packaging.packaged import build, files_in, start_project, unzipped

NATIVE = {
    "aarch64": "cp312-cp312-manylinux2014_aarch64",
    "x86_64": "cp39-abi3-manylinux_2_28_x86_64",
}
ELSEWHERE = (
    "cp311-cp311-manylinux_2_28_x86_64",
    "cp312-cp312-manylinux_2_41_x86_64",
    "cp312-cp312-win_amd64",
)
LARGE = random.Random(1).randbytes(11 * 2**20)


@pytest.fixture(scope="module")
def fetched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fetched")
    with pytest.MonkeyPatch.context() as patch:
        index = Index(folder / "index", patch)
        index.publish("native", "1", {}, tags=(*NATIVE.values(), *ELSEWHERE))
        index.publish("large", "1", {"large-1.data/purelib/large.bin": LARGE})
        index.publish("split", "1", {}, marker=" ; python_full_version < '3.12'")
        index.publish("split", "2", {}, marker=" ; python_full_version >= '3.12'")
        (folder / "constraints.txt").write_text("native==0")
        patch.setenv("PIP_CONSTRAINT", str(folder / "constraints.txt"))
        return index, build(start_project(folder / "a shop"))


@pytest.fixture
def warm(fetched, index):
    """An index and a cache of the test's own, after one build."""
    shutil.copytree(fetched[0].lock.parent, index.lock.parent, dirs_exist_ok=True)
    return index


@pytest.fixture
def start(fetched, tmp_path, monkeypatch):
    package = fetched[1]
    (tmp_path / "listing").write_bytes(unzipped(package.wheel)["lakeweir_job/packages.json"])
    shipped = shutil.copytree(package.bundle / "packages", tmp_path / "shipped")

    def on(processor):
        monkeypatch.setattr("platform.machine", lambda: processor)
        unpack(tmp_path / "listing", shipped, tmp_path / "run")
        return files_in(tmp_path / "run")

    return on


@pytest.mark.parametrize("processor", NATIVE)
def test_a_run_gets_the_wheels_for_its_processor_and_the_serverless_python(start, processor):
    files = start(processor)
    assert files["native.tag"].decode() == f"1 {NATIVE[processor]}"
    assert files["split.tag"] == b"2 py3-none-any"
    assert files["large.bin"] == LARGE


def test_a_run_on_another_processor_says_so(start):
    with pytest.raises(RuntimeError, match="no packages for a riscv64"):
        start("riscv64")


def test_a_run_refuses_a_piece_that_has_changed_or_is_missing(start, tmp_path):
    (piece,) = tmp_path.glob("shipped/split-*")
    piece.write_bytes(piece.read_bytes() + b" ")
    with pytest.raises(RuntimeError, match=r"split-2.* is not what was packaged"):
        start("x86_64")
    piece.unlink()
    with pytest.raises(RuntimeError, match="Could not read split-2"):
        start("x86_64")


def test_each_piece_is_uploaded_once_and_none_is_over_ten_megabytes(fetched):
    bundle = fetched[1].bundle
    (pattern,) = yaml.safe_load((bundle / "databricks.yml").read_text())["sync"]["include"]
    sizes = [file.stat().st_size for file in bundle.glob(pattern)]
    assert max(sizes) < 10_000_000
    assert len(LARGE) < sum(sizes) < 2 * len(LARGE)


def test_a_second_build_needs_no_index_and_gives_the_same_bytes(fetched, warm, project):
    warm.close()
    assert files_in(build(project).bundle) == files_in(fetched[1].bundle)


def test_a_damaged_cache_is_fixed(fetched, warm, project):
    next(warm.cache.rglob("split-*.whl")).write_bytes(b"cut short")
    assert files_in(build(project).bundle) == files_in(fetched[1].bundle)


def test_other_pins_give_another_version_and_leave_no_old_piece(warm, project):
    first = build(project)
    warm.lock.write_text(warm.lock.read_text().partition("large==")[0])
    assert build(project).wheel != first.wheel
    assert {name.partition("-")[0] for name in files_in(first.bundle / "packages")} == {"native"}


def test_a_wheel_with_another_hash_is_refused_and_the_last_build_stays(warm, project):
    before = files_in(build(project).bundle)
    warm.publish("altered", "1", {})
    (wheel,) = warm.wheels.glob("altered-*")
    wheel.write_bytes(wheel.read_bytes() + b" ")
    with pytest.raises(ServiceError, match="DO NOT MATCH THE HASHES"):
        build(project)
    assert files_in(project.root / "dist/bundle") == before
    assert not list(warm.cache.rglob("altered-*"))


def test_a_package_that_one_processor_lacks_is_refused(index, project):
    index.publish("native", "1", {}, tags=[NATIVE["x86_64"]])
    with pytest.raises(ServiceError, match=r"(?s)for aarch64.*native==1"):
        build(project)


def test_a_lock_may_name_no_index(index, project):
    index.lock.write_text("--index-url http://127.0.0.1:1/simple\n")
    with pytest.raises(UsageError, match="not a list of pins"):
        build(project)
