"""Where each release's project is stored. Git holds only text, so Parquet and zips are Base64."""

import base64
import io
from pathlib import Path
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.parquet as pq

STORED = Path(__file__).with_name("stored")
RELEASES = sorted(STORED.glob("*"))
BINARY = (".parquet", ".zip")
_ENCODED = ".base64"
_HIDDEN, _SHOWN = ".weir/", "weir/"
"""Git and the secret scan both pass over a folder called `.weir`."""


def put(release, path, content):
    if path.endswith(BINARY):
        path, content = path + _ENCODED, base64.encodebytes(content)
    _write(release / path.replace(_HIDDEN, _SHOWN, path.startswith(_HIDDEN)), content)


def contents(release):
    """By the path that each file had in the project."""
    found = {}
    for file in sorted(filter(Path.is_file, release.rglob("*"))):
        path, content = file.relative_to(release).as_posix(), file.read_bytes()
        if path.endswith(_ENCODED):
            path, content = path.removesuffix(_ENCODED), base64.decodebytes(content)
        found[path.replace(_SHOWN, _HIDDEN, path.startswith(_SHOWN))] = content
    return found


def text_of(path, content):
    """Everything that a file says, with Parquet and zips opened."""
    if path.endswith(".zip"):
        with ZipFile(io.BytesIO(content)) as packed:
            return "\n".join(text_of(name, packed.read(name)) for name in packed.namelist())
    if content.startswith(b"PAR1"):
        return str(pq.read_table(pa.BufferReader(content)).to_pylist())
    return content.decode("latin-1")


def unpack(release, root):
    for path, content in contents(release).items():
        _write(root / path, content)
    return root


def _write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
