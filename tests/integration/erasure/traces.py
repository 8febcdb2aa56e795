"""Looks for values in every file under a folder, with whatever is compressed opened."""

import gzip
import io
import zipfile

import pyarrow.parquet as pq

from tests.lakehouse import Lakehouse

SCHEMAS = ("bronze", "staging", "silver", "set_aside", "gold", "business", "batch", "ops")


def traces(root, *values):
    """The paths of the files, and the names of the tables, that hold any of the values."""
    files = (file for file in root.rglob("*") if file.is_file())
    contents = {file.relative_to(root).as_posix(): file.read_bytes() for file in files}
    if (root / ".weir/warehouse.duckdb").exists():
        tables = Lakehouse(root).contents(*SCHEMAS)
        contents |= {table: repr(rows).encode() for table, rows in tables.items()}
    return sorted(name for name, content in contents.items() if holds(content, *values))


def holds(content, *values):
    wanted = [v.lower().encode(encoding) for v in values for encoding in ("utf-8", "utf-16-le")]
    return any(value in each for each in map(bytes.lower, _opened(content)) for value in wanted)


def _opened(content):
    yield content
    if content.startswith(b"PAR1"):
        yield repr(pq.ParquetFile(io.BytesIO(content)).read().to_pylist()).encode()
    elif content.startswith(b"\x1f\x8b"):
        yield from _opened(gzip.decompress(content))
    elif content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from _opened(archive.read(name))
