"""How a decision is taken, and how it or a run is only rehearsed."""

from collections.abc import Callable, Mapping

from lakeweir.cli.output import print_json, say
from lakeweir.cli.session import Session


def decide(
    session: Session,
    what: str,
    record: Callable[[], object],
    document: Mapping[str, object],
    *,
    yes: bool,
    dry_run: bool,
    then: str = "`weir run` applies it.",
) -> None:
    """`what` is an order, such as "retire 2 rows". `document` is what --json prints of it."""
    if not dry_run:
        session.confirm(f"{what[0].upper()}{what[1:]}?", yes=yes)
        record()
    if session.as_json:
        print_json({"recorded": not dry_run, **document})
    else:
        done = f"Recorded: {what}. {session.advice(then)}".rstrip()
        say(f"Not recorded: {what}." if dry_run else done)


def print_dry_run(session: Session, what: str) -> int:
    """`--dry-run` of a command that may start the job."""
    if session.as_json:
        print_json({"started": False, "would": what})
    else:
        say(f"Not started: {what}.")
    return 0
