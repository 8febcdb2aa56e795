"""The `weir delivery` commands, which list, show, retire and release deliveries."""

import shlex
from contextlib import suppress
from functools import partial
from typing import Annotated

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import DECIDING, Reason
from lakeweir.cli.output import count, figure, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError, suggest

group = subcommands("delivery", "Inspect deliveries, and release, retire or purge them.")
Names = Annotated[
    list[str], typer.Argument(metavar="[ENTITY] ID", help="The id, after its entity if needed.")
]
OfEntity = Annotated[
    str | None, typer.Option("--entity", help="Take only this entity's deliveries.")
]


@command("list", group)
def list_deliveries(
    session: Session,
    entity: OfEntity = None,
    status: Annotated[str | None, typer.Option(help="List only those with this status.")] = None,
) -> None:
    """List accepted deliveries, and those that still need attention."""
    from lakeweir.ingest.ledger import STATUSES, known_deliveries

    if status and status.lower() not in STATUSES:
        raise UsageError(f"No status {status!r}; {suggest(status, STATUSES)}")
    found = known_deliveries(session.lake, entity)
    found = [known for known in found if not status or known.status == status.lower()]
    if session.as_json:
        print_json([known.model_dump(exclude={"record"}) for known in found])
        return
    has_senders = any(known.sender for known in found)
    names = ["Entity", "Delivery", *["Sender"] * has_senders]
    print_table(
        [*names, "Status", "Records", "Verified against", "Recorded (UTC)", "Note"],
        (
            (
                *(k.entity, k.delivery, *[k.sender] * has_senders),
                *(
                    "purged" if k.is_purged else "retired" if k.retirement else k.status,
                    figure(k.rows),
                ),
                None if k.rows is None else ", ".join(k.verified_against or ["only counted"]),
                *(f"{k.recorded_at:%Y-%m-%d %H:%M}", k.retirement or k.cause),
            )
            for k in found
        ),
    )


@command("show", group)
def show(session: Session, names: Names, entity: OfEntity = None) -> None:
    """Show a delivery's files, totals, attempts and decisions."""
    from lakeweir.ingest.ledger import in_words, story_of

    history = story_of(session.lake, *entity_and_id(names, entity))
    if session.as_json:
        print_json(history)
        return
    say(f"{history.entity or 'Delivery'} {history.delivery}: {history.status}", bold=True)
    if history.sender:
        say(f"Sent by {history.sender}.")
    if history.retirement:
        say(f"Its rows no longer count: {history.retirement}.")
    if accepted := history.accepted:
        say(f"It was {in_words(history.verified_against or ())}.")
        if version := accepted.manifest.schema_version:
            say(f"Schema version {version}.")
        files = zip(accepted.manifest.files, accepted.archive, strict=True)
        lake = session.lake_place
        rows = (
            (
                f.path,
                figure(f.rows),
                figure(f.bytes),
                "purged" if accepted.purged else f"{lake}/{at}",
            )
            for f, at in files
        )
        say()
        print_table(["File", "Records", "Bytes", "Archived as"], rows)
        if totals := [
            t for t in accepted.reading.totals if t.column != _balance(session, accepted.entity)
        ]:
            say()
            print_table(
                ["Total of", "Sum", "Currency", "Unreadable"],
                ((t.column, figure(t.sum), t.currency, figure(t.unreadable)) for t in totals),
            )
        sources = accepted.reading.sources
        if skipped := [(s.name, line.row, line.text) for s in sources for line in s.skipped_rows]:
            say()
            print_table(["Skipped in", "Row", "Text"], skipped)
    say()
    timeline = history.timeline(session.lake_place)
    events = ((f"{at:%Y-%m-%d %H:%M:%S}", what, detail) for at, what, detail in timeline)
    print_table(["When (UTC)", "What", ""], events)


@command("retire", group, takes=DECIDING)
def retire(session: Session, names: Names, reason: Reason, entity: OfEntity = None) -> None:
    """Stop counting an accepted delivery, or take one that was not accepted out of landing.

    Nothing is deleted. If an id names one of each, the one in landing is retired first.
    """
    from lakeweir.ingest.ledger import Retirement

    signature = session.signature(reason)
    retirement = Retirement.of(session.lake, *entity_and_id(names, entity))
    decision = retirement.decision(signature)
    then = ["`weir run` takes its rows out of Silver and Gold."] * (decision.action == "retire")
    if retirement.has_card_numbers:
        purge = f"weir delivery purge {retirement.entity} {shlex.quote(retirement.delivery)}"
        then.append(f"The lake keeps its card numbers until you run `{purge} --reason TEXT`.")
    session.decide(
        retirement.describe(),
        lambda: retirement.carry_out(session.landing, session.lake, decision, session.leases),
        decision.model_dump(),
        then=" ".join(then),
    )


@command("release", group, takes=DECIDING)
def release(session: Session, names: Names, reason: Reason, entity: OfEntity = None) -> None:
    """Load a held delivery as it is. This lifts its present holds, and not any later one."""
    from lakeweir.ingest.ledger import Release

    signature, (entity, delivery) = session.signature(reason), entity_and_id(names, entity)
    lifting = Release.of(session.lake, entity, delivery)
    decisions, what = lifting.decisions(signature), lifting.describe()
    if lifting.settles_conflicts:
        from lakeweir.pipeline.holds import overruled_by
        from lakeweir.pipeline.quarantine import resolutions

        rules = session.loaded.entity(lifting.entity)
        with session.reader() as warehouse:
            rows = overruled_by(lifting.entity, rules, delivery, warehouse)
        decisions = [*resolutions(rows, signature), *decisions]
        what = f"keep {delivery}, and retire {count(len(rows), 'row')} that it contradicts"
    record = partial(lifting.carry_out, session.lake, decisions)
    session.decide(what, record, {"decisions": decisions})


def entity_and_id(names: list[str], entity: str | None) -> tuple[str | None, str]:
    if len(names) > (1 if entity else 2):
        raise UsageError("Name one delivery: its id, or its entity and its id.")
    return names[0] if len(names) == 2 else entity, names[-1]


def _balance(session: Session, name: str) -> str | None:
    """Return the entity's running balance column, if any, since its sum is not worth showing."""
    with suppress(UsageError):  # The rules may be half edited.
        if balance := session.loaded.entity(name).balance:
            return balance.column
    return None
