"""Files in landing that no manifest names. They never load, so their money is missing."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from lakeweir.core.causes import Cause
from lakeweir.core.escaping import escape
from lakeweir.core.ports import Entry, Store
from lakeweir.ingest.checksums import is_checksum_list
from lakeweir.ingest.manifest import strays, unnamed_files
from lakeweir.pipeline.verdict import OpenProblem

_GRACE = timedelta(hours=6)
_MOST_NAMED = 20


def stray_problems(
    landing: Store, listed: Sequence[Entry], named: Collection[str], now: datetime
) -> Iterator[OpenProblem]:
    """Manifests are read only if a file is old, and is not known to be `named`."""
    old = {e.path for e in strays(listed, named) if e.size and e.modified < now - _GRACE}
    old = {path for path in old if not is_checksum_list(path.rpartition("/")[2])}
    if paths := old and [e.path for e in unnamed_files(landing, listed) if e.path in old]:
        yield OpenProblem(
            kind="hosting",
            subject="landing holds files that no manifest names",
            cause=Cause.NO_MANIFEST,
            detail="\n".join(map(escape, paths[-_MOST_NAMED:])),
            parts=tuple(paths),
        )


def unlisted_problems(reasons: Mapping[str, str]) -> Iterator[OpenProblem]:
    """But for the folders that a volume keeps for itself."""
    for path, reason in sorted(reasons.items()):
        if not path.startswith((".", "lost+found/", "System Volume Information/")):
            yield OpenProblem(
                kind="hosting",
                subject=f"landing/{path} cannot be read",
                cause=Cause.UNREADABLE_FILE,
                detail=f"{reason}. No delivery in it is loaded.",
                next_step="Let this account read it, or move it out of landing.",
            )
