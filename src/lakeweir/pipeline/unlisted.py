"""Parts of landing that cannot be listed, and may hold deliveries that nobody has seen."""

from collections.abc import Iterator, Mapping

from lakeweir.intake.causes import Cause
from lakeweir.pipeline.verdict import OpenProblem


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
