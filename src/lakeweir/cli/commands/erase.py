"""The `weir erase` and `weir delivery purge` commands, which destroy data for good."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.commands.deliveries import Names, OfEntity, entity_and_id, group
from lakeweir.cli.options import DECIDING, Reason
from lakeweir.cli.output import count, figure, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError
from lakeweir.core.escaping import escape

if TYPE_CHECKING:
    from lakeweir.erasure import Survey

_MOST_FILES = 20


@command("erase", takes=DECIDING)
def erase(
    session: Session,
    entity: Annotated[str, typer.Argument(help="An entity that has the person.")],
    where: Annotated[
        list[str],
        typer.Option(
            metavar="COLUMN=VALUE", help="Who it is. Repeat it if that takes two columns."
        ),
    ],
    reason: Reason,
) -> int:
    """Erase a person's values from every personal column, in all files and tables, for good."""
    from lakeweir.app.session import erasing
    from lakeweir.erasure import Screened

    signature, survey = session.signature(reason), erasing.survey_of(session, entity, where)
    is_due = Screened.read(session.lake).has_leftovers or session.health().is_behind
    if not (survey.files or survey.is_known):
        raise UsageError(
            f"No loaded row of {entity} has that value with anything personal left in it. Only "
            "letter case is ignored, so check its spelling and accents."
            + session.advice(" If the person's file is still waiting, use `weir run` first.")
            * is_due
        )
    decision, places = survey.decision(signature), _places(session, survey)

    def record() -> None:
        if survey.key.stored(session.lake) != survey.key:
            raise UsageError("Someone else has just begun an erasure. Try again.")
        if survey.files:
            decision.record(session.lake)

    if not session.as_json:
        _print_places(places)
    if survey.keys > 1:
        session.note(
            f"That matches {survey.keys:,} keys of {entity}. Check that all are one person's."
        )
    entities = {mark.entity for mark in survey.marks}
    rows = count(sum(decision.rows.values()), "row")
    document = {"id": decision.id if survey.files else None, "keys": survey.keys, **places}
    return _carry_out(session, f"erase the person from {rows}", record, document, entities)


@command("purge", group, takes=DECIDING)
def purge(session: Session, names: Names, reason: Reason, entity: OfEntity = None) -> int:
    """Destroy the files and rows of a retired, superseded or refused delivery. Its record stays."""
    from lakeweir.erasure import Purging

    signature = session.signature(reason)
    plan = Purging.of(session.lake, *entity_and_id(names, entity))
    for close in plan.closes:
        session.note(
            f"{close} counted this delivery. It keeps its figures and rows, less their personal "
            "values, but can no longer be built again from the archive."
        )
    return _carry_out(
        session,
        f"destroy the content of {plan.entity or 'the delivery'} {plan.delivery}",
        lambda: plan.carry_out(session.landing, session.lake, signature, session.leases),
        {"entity": plan.entity, "delivery": plan.delivery, "closes": plan.closes},
        None,
    )


def _carry_out(
    session: Session,
    what: str,
    record: Callable[[], object],
    document: Mapping[str, object],
    entities: set[str] | None,
) -> int:
    from lakeweir.app.session import erasing

    done = None
    if not session.dry_run:
        question = escape(f"This cannot be undone. {what[0].upper()}{what[1:]}?")
        if not session.yes and sys.stdin.isatty() and not typer.confirm(question, err=True):
            raise UsageError("Nothing was erased.")
        done = erasing.carry_out(session, record, same_totals=entities is not None)
    beyond = [session.advice(each) for each in erasing.out_of_reach(session, entities, done)]
    is_wrong = done is not None and (bool(done.moved) or not done.is_finished)
    if session.as_json:
        outcome = {"finished": bool(done and done.is_finished), "moved": done.moved if done else []}
        print_json({"ok": not is_wrong, **outcome, **document, "out_of_reach": beyond})
        return is_wrong
    _print_list("Out of reach:", beyond)
    say()
    if done is None:
        say(f"Not done: {what}.")
    elif not done.is_finished:
        say("Not finished: a table did not build, and so still has its old rows.", "red")
        say(session.advice("`weir status` says why. The next `weir run` that builds it finishes."))
    else:
        say(f"Done: {what}.", "green", bold=True)
    _print_list("These totals have changed:", done.moved if done else ())
    return is_wrong


def _places(session: Session, survey: Survey) -> dict[str, list[object]]:
    from lakeweir.app.session import erasing

    found, scope = survey.found, survey.scope
    touched = {entity for entity, *_ in survey.files}
    needed = ((name, column) for name in sorted(touched) for column in scope.columns[name].needed)
    copies = erasing.local_copies(session) if touched else []
    kept: dict[str, Iterable[tuple[str, str]]] = {
        "money, `period`, `version`, `where` or `deleted_when` depends on it.": needed,
        "it may name someone else. If not, erase by it too.": found.others,
        "nothing links it to the person. Look through it, and erase by it.": survey.unsearched,
        "the catalog gives it no class.": scope.unclassified(touched),
    }
    return {
        "files": [
            {"entity": entity, "delivery": delivery, "file": file, "rows": rows}
            for entity, delivery, file, rows in survey.files
        ],
        "columns": [
            {
                "entity": entity,
                "column": column,
                "cells": cells,
                "is_declared": column in session.loaded.entities[entity].columns,
            }
            for (entity, column), cells in sorted(found.cells.items())
            if cells
        ],
        "tables": [*scope.tables_from(touched)],
        "closes": [*survey.closes],
        "records": [*survey.records],
        "exports": [copy.relative_to(session.layout.root).as_posix() for copy in copies],
        "kept": [
            f"{entity}.{column}: {why}" for why, own in kept.items() for entity, column in own
        ],
    }


def _print_places(places: Mapping[str, Sequence[object]]) -> None:
    if not places["files"]:
        say("The person is erased already.")
        return
    files = [[*each.values()] for each in places["files"] if isinstance(each, dict)]
    print_table(["Entity", "Delivery", "Original and Bronze", "Rows"], files[:_MOST_FILES])
    if more := len(files[_MOST_FILES:]):
        say(f"... and {more:,} more files; --json lists them all.")
    say()
    cells = ([*each.values()] for each in places["columns"] if isinstance(each, dict))
    print_table(
        ["Column", "Cells", ""],
        (
            (f"{e}.{c}", figure(n), "no rule reads it" * (not declared))
            for e, c, n, declared in cells
        ),
    )
    say()
    names = {
        "Tables": [*places["tables"], "the engine's old pages and versions"],
        "Closes": places["closes"],
        "Records": [count(len(places["records"]), "record")] * bool(places["records"]),
        "Exports": places["exports"],
    }
    print_table(["", ""], ((t, ", ".join(map(str, own))) for t, own in names.items() if own))
    _print_list("Kept:", places["kept"])


def _print_list(title: str, lines: Sequence[object]) -> None:
    if lines:
        say(f"\n{title}", "yellow")
    for line in lines:
        say(f"  {escape(str(line))}")
