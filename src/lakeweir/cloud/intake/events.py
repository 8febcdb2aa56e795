"""Queue messages about files in landing: parsing them, and recording those that always fail.

They come from Event Grid or from the sweep. Each is only a hint, so losing one loses no delivery.
"""

import base64
import json
import re
from datetime import datetime
from typing import NamedTuple

from lakeweir.core.ports import Store
from lakeweir.core.records import Record, read_record, replace_record, safe_name
from lakeweir.project.settings.senders import sender_folder

ANY_VERSION = "*"
_LANDING = "/blobServices/default/containers/landing/blobs/"
_SUBJECT = re.compile("/blobServices/default/containers/landing(?:-([a-z0-9-]+))?/blobs/")
_MISSED = "Lakeweir.Missed"
_RENAMED = "Microsoft.Storage.BlobRenamed"
_CREATED = "Microsoft.Storage.BlobCreated"
# A hierarchical namespace also announces the empty new file, as CreateFile or SftpCreate.
_WRITTEN = ("PutBlob", "PutBlockList", "CopyBlob", "FlushWithClose", "SftpCommit")
_KEPT_CHARACTERS = 4000


class Landed(NamedTuple):
    path: str
    closed: str | None
    """The etag of the version that the sender finished writing. None for the sweep's messages."""


class BadMessageError(ValueError):
    """The message is not an event."""


def landed_path(message: bytes) -> str | None:
    """Return the file in landing that an event says is complete, if any."""
    found = landed(message)
    return found.path if found else None


def landed(message: bytes) -> Landed | None:
    try:
        is_plain = message.lstrip().startswith(b"{")
        event = json.loads(message if is_plain else base64.b64decode(message))
        # Event Grid's own schema, or CloudEvents.
        kind, subject = event.get("eventType") or event["type"], str(event["subject"])
        is_written = kind == _CREATED and event["data"]["api"] in _WRITTEN
        etag = str((is_written and event["data"].get("eTag")) or ANY_VERSION).strip('"')
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise BadMessageError from error
    if (is_written or kind in (_RENAMED, _MISSED)) and (found := _SUBJECT.match(subject)):
        folder = sender_folder(found[1]) if found[1] else ""
        return Landed(folder + subject[found.end() :], None if kind == _MISSED else etag)
    return None


def missed(path: str) -> str:
    return json.dumps({"eventType": _MISSED, "subject": _LANDING + path})


class Poisoned(Record):
    """A queue message that failed every time."""

    path: str | None
    """The file in landing that it was about, if it could be read."""
    message: str
    recorded_at: datetime


def record_poison(lake: Store, message: bytes, now: datetime) -> Poisoned:
    try:
        path = landed_path(message)
    except BadMessageError:
        path = None
    text = message.decode(errors="replace")[:_KEPT_CHARACTERS]
    poisoned = Poisoned(path=path, message=text, recorded_at=now)
    replace_record(lake, f"poison/{safe_name(path or text)}.json", poisoned)
    return poisoned


def poisoned_since(lake: Store, since: datetime) -> list[Poisoned]:
    recent = (entry for entry in lake.list("poison") if entry.modified >= since)
    return list(filter(None, (read_record(lake, entry.path, Poisoned) for entry in recent)))
