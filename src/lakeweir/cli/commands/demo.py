"""The `weir generate` and `weir demo` commands, which make synthetic data and run the example."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.commands.report import write_report
from lakeweir.cli.output import count, figure, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import ServiceError

if TYPE_CHECKING:
    from lakeweir.generate.run import Generated
    from lakeweir.generate.score import Score
    from lakeweir.pipeline.health import Health
    from lakeweir.pipeline.outcome import Outcome
    from lakeweir.pipeline.run import Pipeline

_EXAMPLE = "lumen-ridge"
_PLANTED = (
    "The business FAIL is planted, and so are the refused files, the rows in quarantine and the "
    "restatement.\n`weir run` and `weir status` list them as needing attention, and exit 1. That "
    "is what should happen.\n`weir demo --clean` plants nothing."
)
_ROWS, _DAYS = 4_000_000, 30
Rows = Annotated[int, typer.Option(min=1000, help="About how many rows to generate, in all.")]
Days = Annotated[int, typer.Option(min=1, max=366, help="How many days the data covers.")]
Seed = Annotated[
    int, typer.Option(min=0, help="The random seed. The same one gives the same files.")
]
Clean = Annotated[bool, typer.Option("--clean", help="Plant no faults in the data.")]


@command("generate")
def generate(
    session: Session, rows: Rows = _ROWS, days: Days = _DAYS, seed: Seed = 1, clean: Clean = False
) -> None:
    """Generate synthetic deliveries into landing, with the project's generators."""
    made = _generate(session, rows, days, seed, clean=clean)
    if session.as_json:
        print_json(
            {"rows": dict(made.rows), "as_of": made.as_of, "fingerprints": made.fingerprints}
        )
    else:
        entities = count(len(made.rows), "entity", "entities")
        say(f"Delivered {count(made.rows.total(), 'row')} of {entities} to landing. Next:")
        say("  " + session.advice(f"`weir run --as-of {made.as_of:%Y-%m-%dT%H:%MZ}`").strip("`"))
        if (kept_back := session.layout.after_close).exists():
            say(f"To restate a month, close it, and then copy what is in {kept_back} to landing.")


@command("demo", is_local=True)
def demo(
    session: Session,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new folder.")] = Path(_EXAMPLE),
    rows: Rows = _ROWS,
    days: Days = _DAYS,
    seed: Seed = 1,
    clean: Clean = False,
) -> int:
    """Create the Lumen Ridge example, run it on data with planted faults, and score the result."""
    from lakeweir.generate.restatement import restated_periods, score_bridges
    from lakeweir.generate.score import Score, score
    from lakeweir.project.scaffold import create_project

    started = time.perf_counter()
    session = replace(session, project=create_project(folder, _EXAMPLE).root)
    made = _generate(session, rows, days, seed, clean=clean)
    generated = time.perf_counter()
    with session.pipeline() as pipeline:
        outcomes = [_run(session, pipeline, made)]
        if periods := restated_periods(session.layout):
            _close_and_deliver(session, pipeline, periods)
            outcomes.append(_run(session, pipeline, made))
        health = session.health()
        bridges = score_bridges(session.layout, session.lake, pipeline.warehouse)
        scored = Score(score(session.loaded, pipeline.warehouse).lines + bridges)
    seconds = {"generate": generated - started, "run": time.perf_counter() - generated}
    attempts = (attempt for outcome in outcomes for attempt in outcome.swept.attempts)
    arrivals = Counter(str(attempt.cause or attempt.status) for attempt in attempts)
    arrived = made.rows.total() + made.rows_after_close
    report = write_report(session, health)
    is_planted = not clean and not scored.mistakes
    if session.as_json:
        print_json(
            {
                "ok": not scored.mistakes,
                "project": str(session.project),
                "rows": arrived,
                "as_of": made.as_of,
                "seconds": seconds,
                "deliveries": dict(arrivals),
                "rungs": health.rungs,
                "closed": periods,
                "is_planted": is_planted,
                "faults": scored.faults,
                "findings": scored.lines,
                "report": str(report),
            }
        )
    else:
        took = f"Generated in {seconds['generate']:.0f} s, and run in {seconds['run']:.0f} s."
        say(f"Lumen Ridge: {count(days, 'day')} of made-up data. {took}\n", bold=True)
        _print_findings(arrived, arrivals, health, scored)
        if is_planted:
            say(_PLANTED)
        _suggest(folder, scored, periods)
        say(f"\nOpen the report in a browser: {report.as_uri()}", bold=True)
    return bool(scored.mistakes)


def _generate(session: Session, rows: int, days: int, seed: int, *, clean: bool) -> Generated:
    from lakeweir.generate import run

    with session.progress() as report:
        report("Generating", 0, 0)
        places = session.loaded, session.landing, session.lake
        return run.generate(*places, rows=rows, days=days, seed=seed, plant=not clean)


def _run(session: Session, pipeline: Pipeline, made: Generated) -> Outcome:
    outcome = pipeline.run(as_of=made.as_of)
    if broken := [p for p in session.health().problems if p.kind in ("model", "gate")]:
        raise ServiceError("\n".join(f"{p.subject}: {p.detail}" for p in broken))
    return outcome


def _close_and_deliver(session: Session, pipeline: Pipeline, periods: list[str]) -> None:
    from lakeweir.core.decisions import Signature
    from lakeweir.generate.restatement import deliver_after_close
    from lakeweir.pipeline.closing import Closing, close_period

    reason = "Its open items are planted faults, or days for which no data was made."
    signature = Signature(reason=reason, decided_by="weir demo", decided_at=pipeline.clock())
    for period in periods:
        close_period(pipeline, Closing(period=period, signature=signature, with_open_items=True))
    deliver_after_close(session.layout, session.landing)


def _print_findings(rows: int, arrivals: Counter[str], health: Health, scored: Score) -> None:
    from lakeweir.cli.render.summary import print_ladder

    reported: dict[str, Counter[str]] = {}
    for line in scored.lines:
        kind = "resent" if line.cause == "RESEND" else line.kind
        reported.setdefault(kind, Counter())[line.cause] += line.found + line.false_alarms
    accepted = count(arrivals["accepted"], "delivery", "deliveries")
    lines = [("Arrived", f"{count(rows, 'row')} in {accepted}, each verified")]
    for label, kind, noun in (
        ("Refused", "delivery", "file"),
        ("Sent twice", "resent", "file"),
        ("Repeated", "duplicate", "row"),
        ("Quarantined", "quarantine", "row"),
        ("Explained", "break", "difference"),
        ("Restated", "restatement", "change"),
    ):
        causes = reported.get(kind, Counter())
        largest = [f"{number:,} {cause}" for cause, number in causes.most_common(3)]
        others = [count(len(causes) - 3, "other cause")] if len(causes) > 3 else []
        listed = f": {', '.join(largest + others)}" if len(causes) > 1 else ""
        once = ", each counted once" if kind in ("resent", "duplicate") and causes else ""
        where = " to a closed month's figures" if kind == "restatement" and causes else ""
        lines.append((label, count(causes.total(), noun) + once + where + listed))
    print_table(["", ""], lines)
    say()
    print_ladder(health)
    faults = scored.faults
    say(
        f"\nAgainst the answer key: {faults['found']:,} of {faults['planted']:,} found with the "
        f"right cause, and {count(faults['false_alarms'], 'false alarm')}.",
        "red" if scored.mistakes else "green",
        bold=True,
    )
    if scored.mistakes:
        print_table(
            ["In", "Cause", "Missed", "False", "Such as"],
            (
                (m.subject, m.cause, figure(m.planted - m.found), figure(m.false_alarms), m.example)
                for m in scored.mistakes[:10]
            ),
        )


def _suggest(folder: Path, scored: Score, periods: list[str]) -> None:
    breaks = sorted({(str(e.subject), e.cause) for e in scored.lines if e.kind == "break"})
    causes = Counter(check for check, _ in breaks)
    check = causes.most_common(1)[0][0] if causes else "bronze_to_silver"
    program = "weir" if shutil.which("weir") else shlex.quote(os.path.relpath(sys.argv[0]))
    say("\nTry next:")
    lists = "break list --limit 10", "quarantine list --limit 10"
    for words in (f"explain {check}", *lists, *(f"changes {period}" for period in periods)):
        say(f"  {program} {words} --project {shlex.quote(str(folder))}")
