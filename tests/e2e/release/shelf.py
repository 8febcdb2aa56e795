"""Where each release's project is stored. Git holds only text, so Parquet is in Base64."""

import base64
from pathlib import Path

STORED = Path(__file__).with_name("stored")
RELEASES = sorted(STORED.glob("*"))
_ENCODED = ".base64"
_HIDDEN, _SHOWN = ".weir/", "weir/"
"""Git and the secret scan both pass over a folder called `.weir`."""


def put(release, path, content):
    if path.endswith(".parquet"):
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


def unpack(release, root):
    for path, content in contents(release).items():
        _write(root / path, content)
    return root


def _write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
