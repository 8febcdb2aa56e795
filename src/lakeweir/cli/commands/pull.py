"""`weir pull`."""

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.app.session import pulling
from lakeweir.cli.app import command
from lakeweir.cli.output import print_json, say
from lakeweir.cli.session import Session

if TYPE_CHECKING:
    from lakeweir.ingest.pull.result import Passed, Pulled


@command("pull")
def pull(
    session: Session,
    source: Annotated[str | None, typer.Argument()] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Fetch everything again, wherever the cursors stand.")
    ] = False,
) -> None:
    """Fetch from the declared sources into landing."""
    pulls = pulling.pull(session, source, full=full, on_pulled=partial(print_pulled, session))
    if error := pulls.error:
        raise error
    if session.as_json:
        print_json([asdict(one) for one in pulls.pulled])


def print_pulled(session: Session, one: "Pulled | Passed") -> None:
    if not session.as_json:
        say(one.describe())
