"""The `weir backup` and `weir restore` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.output import count, figure, print_json, print_table, say
from lakeweir.cli.session import Session

if TYPE_CHECKING:
    from lakeweir.app.session import Restored

_PLACE = "A folder, or the URL of a Blob container."


@command("backup")
def backup(
    session: Session,
    destination: Annotated[str, typer.Argument(metavar="DEST", help=_PLACE)],
    recheck: Annotated[
        bool, typer.Option("--recheck", help="Hash every file on both sides, and repair the copy.")
    ] = False,
) -> None:
    """Copy the lake and the project's files, and verify the copy.

    It sends only what has changed, works during a run, and starts no compute.
    """
    from lakeweir.app.session import back_up

    taken = back_up(session, destination, recheck=recheck)
    if session.as_json:
        return print_json({"ok": True, **dict(taken)})
    say(
        f"Backed up to {taken.place}: {count(taken.files, 'file')}, {count(taken.bytes, 'byte')}.",
        "green",
    )
    sent = f"{count(taken.sent_files, 'file')}, {count(taken.sent_bytes, 'byte')}"
    say(f"Sent and read back: {sent}. Removed: {count(taken.removed_files, 'old file')}.")
    if taken.caveats:
        say(f"A restore may give other totals, since {' and '.join(taken.caveats)}.", "yellow")
    return None


@command("restore")
def restore(
    session: Session,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=_PLACE)],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    no_build: Annotated[
        bool, typer.Option("--no-build", help="Only bring back the files.")
    ] = False,
) -> int:
    """Bring back a project and its lake from a backup, build the tables, and compare their totals.

    It needs no project. Inside one, it also applies that lake's later erasures.
    """
    from lakeweir.app.session import restore

    restored = restore(session, source, folder, build=not no_build)
    if session.as_json:
        print_json({"ok": restored.is_sound, **dict(restored), "folder": str(restored.folder)})
    else:
        _print_restored(restored)
    return not restored.is_sound


def _print_restored(restored: "Restored") -> None:
    backup = f"the backup of {restored.taken_at:%Y-%m-%d %H:%M} UTC"
    say(f"Restored {count(restored.files, 'file')} into {restored.folder}, from {backup}.")
    if restored.erasures_added:
        added = count(
            restored.erasures_added, "later erasure or purge", "later erasures and purges"
        )
        then = "" if restored.is_built else " The next run applies them."
        say(f"Added {added}.{then}")
    if restored.damaged:
        say("These are gone or damaged in the backup, and were left out:", "red")
        say("\n".join(f"  {path}" for path in restored.damaged))
        say("No table was built. See runbooks/restore.md.", "red")
    elif not restored.is_built:
        say("Every hash is right. `weir run` builds the tables.", "green")
    else:
        _print_totals(restored)


def _print_totals(restored: "Restored") -> None:
    if restored.unbuilt:
        say(f"Not built: {', '.join(restored.unbuilt)}. `weir status` there says why.", "red")
    if not restored.compared:
        say("The backup has no totals to compare the tables with.", "yellow")
    elif not restored.differences:
        say(
            f"The tables have the {count(restored.compared, 'total')} that the backup recorded.",
            "green",
        )
    else:
        rows = (
            (each.total, figure(each.before), figure(each.after)) for each in restored.differences
        )
        print_table(["Total", "Recorded", "Restored"], rows)
        if restored.caveats:
            why = " and ".join(restored.caveats)
            say(f"These may rightly differ: when the backup was taken, {why}.", "yellow")
        else:
            say("These totals differ, and nothing explains it. See runbooks/restore.md.", "red")
