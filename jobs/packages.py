"""Unpacks the bundle's third-party wheels, with no network and no pip."""

import hashlib
import io
import json
import platform
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile


def unpack(listing: Path, shipped: Path, target: Path) -> None:
    """Unpack this processor's wheels. `listing` has their hashes, and their pieces in `shipped`."""
    wheels = json.loads(listing.read_text("utf-8")).get(platform.machine())
    if wheels is None:
        raise RuntimeError(f"The bundle has no packages for a {platform.machine()} processor.")
    # Workspace files are remote, so several are read at once. Wheels share files, so they are
    # unpacked in order. Nothing is compiled: one run imports a small part of them.
    with ThreadPoolExecutor(8) as readers:
        for content in readers.map(partial(_read, shipped), wheels):
            with ZipFile(io.BytesIO(content)) as wheel:
                wheel.extractall(target)
    for library in sorted(target.glob("*.data/p*lib")):  # purelib and platlib
        shutil.copytree(library, target, dirs_exist_ok=True)


def _read(shipped: Path, wheel: dict[str, Any]) -> bytes:
    try:
        content = b"".join((shipped / piece).read_bytes() for piece in wheel["pieces"])
    except OSError as error:
        raise RuntimeError(f"Could not read {wheel['name']}: {error}. Deploy again.") from error
    if hashlib.sha256(content).hexdigest() != wheel["sha256"]:
        raise RuntimeError(f"{wheel['name']} in {shipped} is not what was packaged. Deploy again.")
    return content
