"""The `weir catalog` commands, which search the catalog and write it to the warehouse."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import ASKING
from lakeweir.cli.output import count, note, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import NothingBuiltError
from lakeweir.core.ports import Row

if TYPE_CHECKING:
    from lakeweir.transform.catalog import Described, Table

catalog = subcommands("catalog", "Search the catalog, and write it to the warehouse.")
_STATUS = ("failing_rows", "failure_rate", "reconciliation_status", "is_held_back", "refreshed_at")
_MOST_COLUMNS, _WIDEST = 40, 70


@command("apply", catalog, takes=ASKING)
def apply(session: Session) -> None:
    """Write the catalog's meanings to the warehouse as comments.

    On Databricks, it also writes owners and classes of personal data as tags, and masks it.
    """
    if (dry_run := session.dry_run) and not session.is_local:
        session.print_not_started(session.describe_run("apply the catalog as deployed"))
        return
    applied = session.runner.apply_catalog(dry_run=dry_run)
    if session.as_json:
        print_json({"ok": True, "dry_run": dry_run} | applied.model_dump())
        return
    for statement in applied.statements if dry_run else ():
        say(f"{statement};")
    say(
        f"{count(applied.objects, 'object')} and {count(applied.columns, 'column')}; "
        f"{count(len(applied.personal_objects), 'object holds', 'objects hold')} personal data."
    )
    if applied.statements:
        sent, changed = len(applied.statements), len(applied.changed_objects)
        verb = "Would send" if dry_run else "Sent"
        say(f"{verb} {count(sent, 'statement')}, for {count(changed, 'object')}.")
    else:
        say("Nothing differs, so nothing was changed.")


@command("show", catalog)
def show(
    session: Session,
    words: Annotated[list[str] | None, typer.Argument(help="The words to search for.")] = None,
) -> None:
    """Search tables, columns and glossary terms. A table's name shows its columns and lineage."""
    from lakeweir.transform.catalog import named, search

    described, statuses = _read(session)
    table = named(described, " ".join(words or ()))
    found = search(described, words) if words else described
    if table:
        prefix = f"{table.name}."
        terms = (t for t in described.glossary if any(c.startswith(prefix) for c in t.columns))
        found = described.changed(tables=(table,), glossary=tuple(terms))
    feeds = {
        t.name: [o.name for o in described.tables if t.name in o.upstream] for t in found.tables
    }
    if session.as_json:
        tables = [
            t.model_dump()
            | {"downstream": feeds[t.name]}
            | {key: statuses.get(t.name, {}).get(key) for key in _STATUS}
            for t in found.tables
        ]
        print_json({"tables": tables, "glossary": found.glossary})
        return
    for term in found.glossary:
        say(f"{term.name}: {term.meaning}")
        say(f"  {', '.join(term.columns)}\n" if term.columns else "")
    if table:
        _print_one(table, statuses.get(table.name, {}), feeds[table.name])
    elif found.tables:
        _print_many(found, statuses, with_columns=bool(words))
    elif not found.glossary:
        say("No table, column or term holds all of those words.")


def _read(session: Session) -> tuple[Described, dict[str, Row]]:
    from lakeweir.transform.catalog import assemble
    from lakeweir.transform.check import inherit

    project = session.loaded
    try:
        with session.reader() as warehouse:
            tables = warehouse.tables()
            rows = warehouse.query("select * from ops.catalog") if "ops.catalog" in tables else []
    except NothingBuiltError:
        tables, rows = {}, []
    known = inherit(project, session.lake)
    session.note_if_behind()
    if problems := known.catalog.problems:
        note(f"The catalog has {count(len(problems), 'problem')}; see `weir check`.")
    planned = {name: dict.fromkeys(known.columns(shape)) for name, shape in known.shapes.items()}
    return assemble(known, tables or planned), {row["table_name"]: row for row in rows}


def _print_many(found: Described, statuses: dict[str, Row], *, with_columns: bool) -> None:
    rows = (
        (t.name, t.personal, _status(statuses.get(t.name, {})), t.owner, _brief(t.meaning))
        for t in found.tables
    )
    print_table(["Table", "Personal", "Reconciled", "Owner", "Meaning"], rows)
    columns = [
        (f"{table.name}.{column.name}", column.personal, _brief(column.meaning))
        for table in sorted(found.tables, key=lambda t: not t.name.startswith(("gold.", "silver.")))
        for column in table.columns
    ]
    if with_columns and columns:
        say()
        print_table(["Column", "Personal", "Meaning"], columns[:_MOST_COLUMNS])
        if len(columns) > _MOST_COLUMNS:
            say(f"... and {len(columns) - _MOST_COLUMNS:,} more; --json lists them all.")


def _print_one(table: Table, status: Row, feeds: list[str]) -> None:
    say(table.name, bold=True)
    say(table.meaning or "Nobody has said what it means.")
    failing, rate = status.get("failing_rows"), status.get("failure_rate")
    share = f" ({rate:.2%})" if rate else ""
    facts = {
        "Owner": table.owner,
        "Domain": table.domain,
        "Source": table.source,
        "Refresh": table.refresh,
        "Grain": ", ".join(table.grain),
        "Personal": table.personal or "unclassified",
        "Reconciled": _status(status),
        "Failing": failing is not None and f"{count(failing, 'row')}{share}",
        "Refreshed": (at := status.get("refreshed_at")) and f"{at:%Y-%m-%d %H:%M} UTC",
        "Held back": status.get("is_held_back") and "it shows its last good figures",
        "Made from": ", ".join(table.upstream),
        "Feeds": ", ".join(feeds),
    }
    print_table(["", ""], (fact for fact in facts.items() if fact[1]), indent=2)
    for column in table.columns:
        traits = (column.type, column.is_key and "key", column.is_money and "money")
        personal = f"personal: {column.personal or 'unclassified'}"
        say(f"\n{column.name}  ({', '.join([*(str(t) for t in traits if t), personal])})")
        if column.meaning:
            say("  " + column.meaning.replace("\n", "\n  "))
        if column.made_from:
            say(f"  from {', '.join(column.made_from)}")


def _status(status: Row) -> str:
    return str(status.get("reconciliation_status", "NOT_CHECKED"))


def _brief(meaning: str | None) -> str:
    text = " ".join((meaning or "").split())
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 3]}..."
