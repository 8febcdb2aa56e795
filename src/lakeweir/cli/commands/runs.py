"""The `weir run`, `reconcile`, `status` and `verify` commands, which load data and check it."""

import re
from dataclasses import asdict
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.app.session import running
from lakeweir.cli.app import command
from lakeweir.cli.commands.deliver import print_pulled
from lakeweir.cli.options import ASKING, DECIDING
from lakeweir.cli.output import count, figure, print_json, print_table, say, signed
from lakeweir.cli.process import hide_pandas
from lakeweir.cli.session import Session
from lakeweir.core.errors import ServiceError, UsageError

if TYPE_CHECKING:
    from lakeweir.pipeline.audit import Damage
    from lakeweir.pipeline.state import Confirmation

_FailOn = Annotated[
    running.FailOn,
    typer.Option(
        help="Which problems give exit status 1. `pipeline` ignores business breaks and changes "
        "to a closed month."
    ),
]


@command("run", takes=DECIDING)
def run(
    session: Session,
    pull: Annotated[bool, typer.Option("--pull", help="Pull from the sources first.")] = False,
    fail_on: _FailOn = "any",
    full_refresh: Annotated[
        bool, typer.Option("--full-refresh", help="Build every table again from Bronze.")
    ] = False,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="The time that models use as now.")
    ] = None,
    confirm: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CODE", help="Accept the loss of data for which a run printed this code."
        ),
    ] = None,
    reason: Annotated[str | None, typer.Option(help="Why you confirm it, for the record.")] = None,
) -> int:
    """Verify what is in landing, load it, build Silver and Gold, and reconcile."""
    from lakeweir.cli.render import summary

    confirmation = _confirmation(session, confirm, reason)
    if session.owns_process and session.is_local and not any(session.layout.dbt.rglob("*.py")):
        hide_pandas()  # Only a dbt model in Python needs it.
    if session.dry_run:
        if pull:
            raise UsageError("--dry-run changes nothing, and --pull would. Run `weir pull` first.")
        return _dry_run(session, full_refresh, as_of)
    ran = running.run(
        session,
        pull=pull,
        full_refresh=full_refresh,
        as_of=as_of,
        confirmation=confirmation,
        on_pulled=partial(print_pulled, session),
    )
    outcome, health = ran.outcome, ran.health
    if session.as_json:
        print_json(
            summary.as_document(health)
            | {
                "run_id": outcome.run_id,
                "attempts": outcome.swept.attempts,
                "files_without_manifest": outcome.swept.strays,
                "built": outcome.built,
            }
            | ({"pulled": [asdict(one) for one in ran.pulls.pulled]} if pull else {})
        )
    else:
        summary.print_outcome(outcome, health)
        summary.print_health(health)
    if any(step.status == "error" for step in outcome.built):
        return ServiceError.exit_status
    if error := ran.pulls.error:
        return error.exit_status
    return bool(running.failing(health, fail_on))


def _dry_run(session: Session, full_refresh: bool, as_of: str | None) -> int:
    moment = session.moment(as_of, session.loaded.settings.timezone)
    if not session.is_local:  # A preview would need the job, which is billed.
        doing = "build every table again" if full_refresh else "load what is new"
        return session.print_not_started(session.describe_run(doing))
    from lakeweir.app.session import preview_run

    found = preview_run(session, full_refresh=full_refresh, as_of=moment)
    if session.as_json:
        print_json({"started": False, "would": "load what is new", **dict(found)})
        return 0
    rows = (
        (
            f"  {each.column} {each.currency or ''}" if each.column else f"{each.entity} rows",
            *(figure(each.before), figure(each.after), signed(each.after - each.before)),
        )
        for each in found.silver
    )
    print_table(["Silver", "before", "after", "change"], rows)
    for sentence in found.erased:
        say(sentence, "yellow")
    for title, problems in (
        ("These figures need a confirmation:", found.to_confirm),
        ("The run would end with these problems:", found.problems),
    ):
        if problems:
            say(f"\n{title}", "yellow")
        for problem in problems:
            say(f"  {problem.subject}: {problem.detail}\n    {problem.next_step}")
    say("\nNot started: this was tried on a copy, and nothing was changed.")
    return 0


def _confirmation(
    session: Session, codes: list[str] | None, reason: str | None
) -> "Confirmation | None":
    if bool(codes) != (reason is not None):
        raise UsageError("--confirm and --reason go together: what you accept, and why.")
    if not codes:
        return None
    from lakeweir.pipeline.state import Confirmation

    return Confirmation(codes=codes, **dict(session.signature(reason or "")))


@command("reconcile", takes=ASKING)
def reconcile(session: Session, fail_on: _FailOn = "any") -> int:
    """Check the whole ladder, including the archive's hashes, and build nothing."""
    from lakeweir.cli.render import summary

    if session.dry_run:
        return session.print_not_started(session.describe_run("check the whole ladder"))
    session.runner.reconcile()
    health = session.health()
    if session.as_json:
        print_json(summary.as_document(health))
    else:
        summary.print_checks(health)
        summary.print_verdict(health)
    return bool(running.failing(health, fail_on))


@command("status")
def status(session: Session, fail_on: _FailOn = "any") -> int:
    """Show the state of deliveries, gates, quarantine and the ladder.

    It works during a run, and starts no compute.
    """
    from lakeweir.cli.render import summary
    from lakeweir.pipeline.backup import exposure_of

    health = session.health()
    exposure = exposure_of(session.lake, health.ledger)
    if session.as_json:
        print_json(summary.as_document(health) | {"backup": exposure})
    else:
        summary.print_health(health, ("Backup", health.advice(summary.not_backed_up(exposure))))
    return bool(running.failing(health, fail_on))


@command("verify")
def verify(
    session: Session,
    head: Annotated[
        str | None,
        typer.Option(metavar="HASH", help="Also check a head from an earlier report or export."),
    ] = None,
    period: Annotated[
        str | None,
        typer.Option(
            "--period",
            metavar="PERIOD",
            help="Build a closed month again from the archive, and compare.",
        ),
    ] = None,
) -> int:
    """Check the archive and Bronze against the ledger, and ledger and decisions against the chain.

    It changes nothing, and starts no compute.
    """
    from lakeweir.core.chain import chain_head
    from lakeweir.pipeline.audit import audit, check_head

    if head is not None and not re.fullmatch("[0-9a-fA-F]{64}", head):
        raise UsageError(f"--head: expected a hash of 64 characters, found {head!r}")
    of_head = list(check_head(session.lake, head.lower())) if head else []
    if period is not None:
        return _verify_period(session, period, of_head)
    with session.progress() as report:
        found = audit(session.lake, partial(report, "Hashing"), session.warehouse_index())
    damage = _advised(session, found.damage + of_head)
    if session.as_json:
        hashed = {"deliveries": found.deliveries, "files": found.files, "bytes": found.bytes}
        print_json({"ok": not damage, **hashed, "closes": found.closes, "damage": damage})
        return bool(damage)
    read = f"{count(found.files, 'file')} of {count(found.deliveries, 'delivery', 'deliveries')}"
    if not damage:
        say(f"As the ledger says: {read}, {count(found.bytes, 'byte')}.", "green")
        if found.closes:
            say(f"The files of {count(found.closes, 'close')} are as they were kept.", "green")
        if last := chain_head(session.lake):
            say(f"The ledger and the decisions are as the chain says. Its head is {last}.", "green")
        if found.unsealed:
            unsealed = f"Not sealed yet: {count(found.unsealed, 'record')}."
            say(
                session.advice(f"{unsealed} `weir reconcile` seals them, as does a load."), "yellow"
            )
        return 0
    say(f"Checked {read}, and found {count(len(damage), 'fault')} in {session.lake_place}:", "red")
    _print_damage(damage)
    return 1


def _verify_period(session: Session, period: str, of_head: "list[Damage]") -> int:
    from lakeweir.app.session import prove
    from lakeweir.periods import find_close

    close = find_close(session.lake, period)
    proof = prove(session, close)
    damage = _advised(session, [*proof.damage, *of_head])
    is_proven = proof.holds and not damage
    if session.as_json:
        which = {"period": close.period, "version": close.version}
        print_json({"ok": is_proven, **which, **dict(proof), "damage": damage})
        return not is_proven
    if proof.figures:
        rows = (
            (
                *(each.table, each.column, each.currency),
                *map(figure, (each.reported, each.kept, each.rebuilt)),
                "same" if each.is_same else "DIFFERS",
            )
            for each in proof.figures
        )
        print_table(["Table", "Figure", "Currency", "Reported", "Kept", "Rebuilt", ""], rows)
        say()
    for obstacle in proof.obstacles:
        say(obstacle, "yellow")
    _print_damage(damage)
    if is_proven:
        deliveries = count(close.deliveries, "delivery", "deliveries")
        say(f"{close.name} was built again from {deliveries}. Every figure is the same.", "green")
    else:
        differing = sum(not each.is_same for each in proof.figures)
        why = count(differing, "figure differs", "figures differ") if differing else "see above"
        say(f"{close.name} is not proven: {why}.", "red")
    return not is_proven


def _advised(session: Session, damage: "list[Damage]") -> "list[Damage]":
    return [each.changed(next_step=session.advice(each.next_step)) for each in damage]


def _print_damage(damage: "list[Damage]") -> None:
    damage.sort(key=lambda each: each.next_step)
    for next_step, alike in groupby(damage, lambda each: each.next_step):
        for each in alike:
            owner = f" ({each.entity} {each.delivery})" if each.entity else ""
            say(f"  {each.cause}  {each.detail}{owner}")
        say(f"  {next_step}\n")
