"""Builds reproducible zip files and wheels: the same files give the same bytes."""

import base64
import csv
import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from importlib.metadata import version
from importlib.resources import files as resources

from lakeweir.project.files import Files

JOB_PACKAGE = "lakeweir_job"
_PIECE_BYTES = 8 * 2**20
"""The size of the pieces that wheels are split into. Some workspace APIs refuse over 10 MB."""


def zipped(files: Files) -> bytes:
    """Zip without compression, since zlib's output differs between its builds."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(files, key=lambda path: (".dist-info/" in path, path)):
            entry = zipfile.ZipInfo(path)  # Dated 1980.
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # Unix, a plain file.
            archive.writestr(entry, files[path])
    return buffer.getvalue()


def job_wheel(files: Files) -> tuple[str, bytes]:
    """Build the job's wheel as (name, bytes). A hash in its version defeats Databricks' cache."""
    contents = hashlib.sha256(zipped(files)).hexdigest()[:16]
    release = f"{version('lakeweir').partition('+')[0]}+h{contents}"
    info = f"{JOB_PACKAGE}-{release}.dist-info"
    described = files | {
        f"{info}/{file.name}": file.read_text("utf-8").format(version=release).encode()
        for file in (resources(__package__) / "wheel").iterdir()
    }
    described[f"{info}/RECORD"] = _record(described, f"{info}/RECORD")
    return f"{JOB_PACKAGE}-{release}-py3-none-any.whl", zipped(described)


def in_pieces(wheels_by_processor: Mapping[str, Files]) -> tuple[bytes, Files]:
    """Split wheels into 8 MiB pieces. Return a JSON listing for the job, and the pieces by name."""
    listing: dict[str, list[object]] = {processor: [] for processor in wheels_by_processor}
    pieces: dict[str, bytes] = {}
    for processor, wheels in wheels_by_processor.items():
        for name, content in wheels.items():
            own = {
                f"{name}.{number}.part": content[start : start + _PIECE_BYTES]
                for number, start in enumerate(range(0, len(content), _PIECE_BYTES))
            }
            digest = hashlib.sha256(content).hexdigest()
            listing[processor].append({"name": name, "sha256": digest, "pieces": list(own)})
            pieces |= own
    return json.dumps(listing, indent=1).encode(), pieces


def _record(files: Files, own_path: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for path, content in sorted(files.items()):
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        rows.writerow((path, f"sha256={digest.decode()}", len(content)))
    rows.writerow((own_path, "", ""))
    return text.getvalue().encode()
