"""`weir break export` and `weir break import`, which take breaks to a spreadsheet and back."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.breaks.deciding import group
from lakeweir.cli.options import DECIDING
from lakeweir.cli.output import count, note, print_json, print_table, say, signed
from lakeweir.cli.session import Session, what_follows
from lakeweir.core.errors import ConfigError, Problem, UsageError

if TYPE_CHECKING:
    from lakeweir.outputs.workbook import Desk, Masking, Plan

File = Annotated[Path, typer.Argument(metavar="FILE", help="The workbook: an .xlsx or .csv file.")]


@command("export", group)
def export(
    session: Session,
    file: File,
    check: Annotated[str | None, typer.Argument(help="Export only this business check.")] = None,
    unmasked: Annotated[
        bool, typer.Option("--unmasked", help="Show the values that the catalog marks as personal.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite a file whose entries were never imported.")
    ] = False,
) -> None:
    """Write the open breaks to a workbook, to be filled in and imported again."""
    from lakeweir.app.session import read_breaks
    from lakeweir.outputs import workbook
    from lakeweir.outputs.evidence import require_writable

    require_writable(file, session.layout)
    if file.suffix.lower() not in (".xlsx", ".csv") or file.is_dir():
        raise UsageError(f"Name a file that ends in .xlsx or .csv, not {str(file)!r}.")
    breaks = read_breaks(session, check)
    desk = workbook.Desk(breaks, session.lake, session.loaded.business_checks)
    if file.exists() and file.stat().st_size and not force:
        whole = _desk(session) if check else desk
        workbook.require_replaceable(file, whole, session.signature("Not recorded"))
    rows = workbook.rows_of(breaks, desk, workbook.Masking() if unmasked else _masking(session))
    is_masked, about = any(map(workbook.is_masked, rows)), _about(session)
    workbook.write_workbook(file, rows, about)
    session.note_if_behind()
    suggested = len({row.get("suggested_group") for row in rows} - {None})
    if session.as_json:
        figures = {"breaks": len(rows), "suggestions": suggested, "masked": is_masked}
        print_json({"file": str(file), **figures, "chain_head": about.get("Chain head")})
        return
    suggestions = count(suggested, "suggested match", "suggested matches")
    say(f"Wrote {count(len(rows), 'open break')} to {file}, with {suggestions}.")
    if is_masked:
        say("Personal values are masked. --unmasked shows them.")
    if rows:
        say(session.advice("Fill it in, and then use `weir break import FILE`."))


@command("import", group, takes=DECIDING)
def import_(session: Session, file: File) -> None:
    """Record the decisions, notes and assignees of a filled-in workbook: all of them, or none."""
    from lakeweir.core.decisions import record_all
    from lakeweir.outputs.workbook import plan_import, read_sheet

    desk = _desk(session)
    plan = plan_import(read_sheet(file), desk, session.signature(f"Imported from {file.name}"))
    if plan.problems:
        note(f"Nothing was recorded, because of {count(len(plan.problems), 'row')}:")
        faults = ((row, fault) for row, faults in plan.problems.items() for fault in faults)
        raise ConfigError(Problem(str(file), row, f"Row {row}: {fault}") for row, fault in faults)
    for row, warning in sorted(plan.warnings.items()):
        note(f"Row {row}: {warning}")
    document = {
        "decisions": [each.decision for each in plan.decided],
        "notes": [each.note.model_dump(exclude={"source"}) for each in plan.noted],
        "already_recorded": sorted(plan.repeated),
        "warnings": [{"row": row, "message": text} for row, text in sorted(plan.warnings.items())],
    }
    if plan.repeated and not session.as_json:
        say(f"Skipped what is already recorded, in {count(len(plan.repeated), 'row')}.")
    if plan.rows:
        if not session.as_json:
            _print_plan(plan)
        then = what_follows([each.decision for each in plan.decided]) if plan.decided else ""
        what = ", ".join(_summary(plan))
        session.decide(what, lambda: record_all(session.lake, plan.records), document, then)
    elif session.as_json:
        print_json({"recorded": False, **document})
    else:
        say("There is nothing new to record.")


def _desk(session: Session) -> Desk:
    from lakeweir.app.session import read_breaks
    from lakeweir.outputs.workbook import Desk

    return Desk(read_breaks(session), session.lake, session.loaded.business_checks)


def _masking(session: Session) -> Masking:
    from lakeweir.outputs.workbook import Masking
    from lakeweir.transform.catalog import assemble, require_sound
    from lakeweir.transform.check import inherit

    require_sound(known := inherit(session.loaded, session.lake))
    with session.reader() as warehouse:
        return Masking.of(assemble(known, warehouse.tables()))


def _about(session: Session) -> dict[str, str]:
    from lakeweir.core.chain import chain_head

    state = session.health().current_state
    about = {
        "Project": session.settings.name,
        "Environment": session.env,
        "Checked": state.checked_at and f"{state.checked_at:%Y-%m-%d %H:%M} UTC",
        "Run": state.run_id,
        "Chain head": chain_head(session.lake),
    }
    return {label: text for label, text in about.items() if text}


def _summary(plan: Plan) -> Iterator[str]:
    matches = [each for each in plan.decided if each.decision.action == "match"]
    if matches:
        items = count(sum(len(each.rows) for each in matches), "item")
        yield f"match {items} in {count(len(matches), 'group')}"
    if write_offs := len(plan.decided) - len(matches):
        yield f"write off {count(write_offs, 'break')}"
    for name in ("note", "assignee"):
        if changes := sum(each.note.field == name for each in plan.noted):
            yield f"change {count(changes, name)}"


def _print_plan(plan: Plan) -> None:
    from lakeweir.project.values.numbers import exact_sum

    decided = []
    for each in sorted(plan.decided, key=lambda each: each.rows):
        made = each.decision
        amount = signed(exact_sum(amount for _, amount in made.items if amount is not None))
        does = "write off" if made.write_off else "match, leaving"
        currency = made.write_off.currency if made.write_off else made.currency
        rows, keys = ", ".join(map(str, each.rows)), " + ".join(made.keys)
        decided.append((rows, made.check, keys, does, amount, currency, made.reason))
    noted = [
        (n.row, n.note.check, n.note.key, n.note.field, n.note.text or "(cleared)", n.replaces)
        for n in plan.noted
    ]
    if decided:
        print_table(["Rows", "Check", "Items", "Action", "Amount", "", "Reason"], decided)
        say()
    if noted:
        print_table(["Row", "Check", "Item", "Column", "Becomes", "Was"], noted)
        say()
