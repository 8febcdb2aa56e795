"""`weir run`, `weir reconcile` and `weir status`."""

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.app.session import running
from lakeweir.cli.app import command
from lakeweir.cli.commands.dry_run import print_preview
from lakeweir.cli.commands.pull import print_pulled
from lakeweir.cli.decisions import print_dry_run
from lakeweir.cli.options import By, DryRun, Yes
from lakeweir.cli.output import print_json
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError

if TYPE_CHECKING:
    from lakeweir.pipeline.state.confirmations import Confirmation

_FailOn = Annotated[
    running.FailOn,
    typer.Option(help="Which problems exit 1. `pipeline` is all but business breaks."),
]


@command("run")
def run(
    session: Session,
    pull: Annotated[bool, typer.Option("--pull", help="Pull from the sources first.")] = False,
    fail_on: _FailOn = "any",
    full_refresh: Annotated[
        bool, typer.Option("--full-refresh", help="Build every table again from Bronze.")
    ] = False,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="The time that models take for now.")
    ] = None,
    confirm: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="Accept the loss that a run gave this code for."),
    ] = None,
    reason: Annotated[str | None, typer.Option(help="Why you confirm it, for the record.")] = None,
    by: By = None,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> int:
    """Verify what is in landing, load it, build Silver and Gold, and reconcile."""
    from lakeweir.cli.render import summary

    confirmation = _confirmation(session, confirm, reason, by)
    session.spare_pandas()
    if dry_run:
        if pull:
            raise UsageError("--dry-run changes nothing, and --pull would. `weir pull` first.")
        return _describe_run(session, full_refresh, as_of)
    ran = running.run(
        session,
        pull=pull,
        full_refresh=full_refresh,
        as_of=as_of,
        yes=yes,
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
        return 3
    if error := ran.pulls.error:
        return error.exit_status
    return bool(running.failing(health, fail_on))


def _describe_run(session: Session, full_refresh: bool, as_of: str | None) -> int:
    moment = session.moment(as_of, session.loaded.settings.timezone)
    if preview := session.preview(full_refresh=full_refresh, as_of=moment):
        return print_preview(session, preview)
    doing = "build every table again" if full_refresh else "load what is new"
    return print_dry_run(session, session.describe_start(doing))


def _confirmation(
    session: Session, codes: list[str] | None, reason: str | None, by: str | None
) -> "Confirmation | None":
    if bool(codes) != (reason is not None):
        raise UsageError("--confirm and --reason go together: what you accept, and why.")
    if not codes:
        return None
    from lakeweir.pipeline.state.confirmations import Confirmation

    why, who, when = session.signature(reason or "", by)
    return Confirmation(codes=codes, reason=why, decided_by=who, decided_at=when)


@command("reconcile")
def reconcile(
    session: Session, fail_on: _FailOn = "any", yes: Yes = False, dry_run: DryRun = False
) -> int:
    """Check the whole ladder, the archive's hashes included. Builds nothing."""
    from lakeweir.cli.render import summary

    if dry_run:
        return print_dry_run(session, session.describe_start("check the whole ladder"))
    session.reconcile(yes=yes)
    health = session.health()
    if session.as_json:
        print_json(summary.as_document(health))
    else:
        summary.print_checks(health)
        summary.print_verdict(health)
    return bool(running.failing(health, fail_on))


@command("status")
def status(session: Session, fail_on: _FailOn = "any") -> int:
    """Show deliveries, gates, quarantine and the ladder. Works during a run, and wakes nothing."""
    from lakeweir.cli.render import summary

    health = session.health()
    if session.as_json:
        print_json(summary.as_document(health))
    else:
        summary.print_health(health)
    return bool(running.failing(health, fail_on))
