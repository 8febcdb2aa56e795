"""What goes wrong with Lakeweir or its machine is no verdict on a delivery."""

import errno

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import python_calamine

from lakeweir.ingest.verify.scan import Scan
from tests.integration.limits.inputs import SHEET
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER
from tests.unit.ingest.files import parquet, read


def break_reading(monkeypatch, error):
    whole = Scan.read

    def broken(scan, file, *others):
        whole(scan, file, *others)
        if file.path == "1.csv":
            raise error

    monkeypatch.setattr(Scan, "read", broken)


@pytest.mark.parametrize("error", [KeyError("a secret"), MemoryError()], ids=repr)
def test_a_delivery_that_breaks_a_reader_holds_up_no_other_and_is_tried_again(
    error, dock, monkeypatch
):
    dock.drop("payment", "1", GOOD)
    dock.drop("payment", "2", OTHER)
    break_reading(monkeypatch, error)
    broken, other = dock.sweep().attempts
    assert (broken.cause, other.cause, dock.bronze("id")) == ("NOT_VERIFIED", None, ["c"])
    assert broken.detail.startswith(f"{type(error).__name__} in broken")
    assert "secret" not in broken.detail

    monkeypatch.undo()
    assert dock.verdicts() == {"1": ACCEPTED}


def test_a_full_disk_ends_the_sweep_and_judges_nothing(dock, monkeypatch):
    dock.drop("payment", "1", GOOD)
    break_reading(monkeypatch, OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(OSError, match="No space"):
        dock.sweep()
    assert dock.open_ids() == []


@pytest.mark.parametrize("error", [OSError(errno.EIO, "I/O"), pa.ArrowMemoryError()], ids=repr)
@pytest.mark.parametrize(
    ("name", "content", "opener"),
    [
        ("a.xlsx", SHEET, (python_calamine.CalamineWorkbook, "from_filelike")),
        ("a.parquet", parquet({"id": [1]}), (pq, "ParquetFile")),
    ],
    ids=["xlsx", "Parquet"],
)
def test_a_failing_machine_is_not_taken_for_a_damaged_file(
    name, content, opener, error, monkeypatch
):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(*opener, fail)
    with pytest.raises(type(error)):
        read(content, name)
