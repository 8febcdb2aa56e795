"""`weir deliver` and `weir pull`, which put files in landing."""

from collections import Counter
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.app.session import deliver_each, deliver_files, pulling
from lakeweir.cli.app import command
from lakeweir.cli.output import complain, count, print_json, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError

if TYPE_CHECKING:
    from lakeweir.ingest.deliver import Sent
    from lakeweir.ingest.pull import Passed, Pulled

_AS_OF = (
    "When a snapshot was taken. "
    "With --each, `name` or a pattern such as %d.%m.%Y reads it from each file's name."
)


@command("deliver")
def deliver(
    session: Session,
    entity: Annotated[str, typer.Argument(help="The entity that the files hold.")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The files to deliver.")],
    each: Annotated[bool, typer.Option("--each", help="Make a delivery of each file.")] = False,
    delivery: Annotated[
        str | None, typer.Option("--id", help="The delivery's id.  [default: a digest of it]")
    ] = None,
    as_of: Annotated[str | None, typer.Option(metavar="TIME", help=_AS_OF)] = None,
    supersedes: Annotated[
        str | None, typer.Option(metavar="ID", help="An earlier delivery that this one replaces.")
    ] = None,
    sender: Annotated[
        str | None, typer.Option(metavar="NAME", help="Deliver on behalf of this sender.")
    ] = None,
) -> int:
    """Copy files to landing as one delivery, with a manifest made from them."""
    from lakeweir.ingest.ledger import known_deliveries
    from lakeweir.ingest.senders import either_form

    if each and (delivery, supersedes) != (None, None):
        raise UsageError(
            "--id and --supersedes are about one delivery, and --each makes many. "
            "Deliver that file by itself, without --each."
        )
    if each:
        return _print_each(session, entity, deliver_each(session, entity, files, as_of, sender))
    path, manifest = deliver_files(session, entity, files, delivery, as_of, supersedes, sender)
    if session.as_json:
        print_json(manifest.model_dump() | {"manifest": f"landing/{path}"})
        return 0
    rows = count(sum(file.rows for file in manifest.files), "record")
    say(f"Delivered {rows} of {entity} as {manifest.delivery}. {_what_loads_them(session)}")
    for file in (file for file in manifest.files if file.sha256_from):
        say(f"{file.path} agrees with {file.sha256_from}.")
    names = either_form(sender, supersedes) if supersedes else ()
    if names and not any(known_deliveries(session.lake, entity, name) for name in names):
        say(f"No run has seen a delivery {supersedes} yet. This one waits for it.", "yellow")
    return 0


def _print_each(session: Session, entity: str, sent: "list[Sent]") -> int:
    errors, statuses = [one.error for one in sent if one.error], Counter(o.status for o in sent)
    for error in errors:
        complain(error)
    if session.as_json:
        print_json({"ok": not errors, "entity": entity, "files": sent})
        return bool(errors)
    rows = count(sum(one.rows or 0 for one in sent), "record")
    made = count(statuses["delivered"], "delivery", "deliveries")
    sentences = [f"Delivered {rows} of {entity} as {made}."]
    if known := statuses["in landing"] + statuses["accepted"]:
        sentences.append(f"{count(known, 'file')} had been delivered already.")
    if checked := sum(bool(one.sha256_from) for one in sent):
        sentences.append(f"{count(checked, 'file')} agreed with the sender's checksum.")
    if statuses["delivered"] or statuses["in landing"]:
        sentences.append(_what_loads_them(session))
    if errors:
        sentences.append(f"{count(len(errors), 'file')} could not be delivered.")
    say(" ".join(sentences))
    return bool(errors)


def _what_loads_them(session: Session) -> str:
    return "`weir run` loads them." if session.is_local else "The next batch loads them."


@command("pull")
def pull(
    session: Session,
    source: Annotated[str | None, typer.Argument(help="Pull only this source.")] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Ignore the cursors, and fetch everything again.")
    ] = False,
) -> None:
    """Fetch new data from the declared sources into landing."""
    pulls = pulling.pull(session, source, full=full, on_pulled=partial(print_pulled, session))
    if error := pulls.error:
        raise error
    if session.as_json:
        print_json([asdict(one) for one in pulls.pulled])


def print_pulled(session: Session, one: "Pulled | Passed") -> None:
    if not session.as_json:
        say(one.describe())
