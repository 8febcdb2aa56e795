"""Prints the summary that ends a run, for a financial controller to read."""

from collections import Counter
from datetime import UTC

from lakeweir.cli.output import count, figure, print_table, say
from lakeweir.core.escaping import escape
from lakeweir.pipeline.backup import Exposure
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.outcome import Outcome
from lakeweir.pipeline.verdict import Trust
from lakeweir.reconcile.results import TERMS, Rung, Verdict

_MOST_PROBLEMS, _MOST_LINES = 10, 30
_COMPARES = {
    Rung.SOURCE_TO_FILE: "files against their manifests",
    Rung.FILE_TO_BRONZE: "Bronze against the files",
    Rung.BRONZE_TO_SILVER: "Silver against Bronze",
    Rung.SILVER_TO_GOLD: "facts against Silver",
    Rung.GOLD_TO_REPORT: "summaries and exports against facts",
    Rung.BUSINESS: "our systems against theirs",
}
_ALL_WELL = {
    Trust.YES: ("Every delivered row is accounted for.", "green"),
    Trust.UNCHECKED: ("No problem was found, but not everything was checked.", "yellow"),
    Trust.BEHIND: ("The last run found no problem.", "yellow"),
}


def as_document(health: Health) -> dict[str, object]:
    current_state = health.current_state
    return {
        "ok": not health.problems,
        "verdict": health.verdict.trust,
        "left_out": health.verdict.left_out,
        "run_id": current_state.run_id,
        "checked_at": current_state.checked_at,
        "as_of": current_state.as_of,
        "is_behind": health.is_behind,
        "next_run": health.next_run,
        "problems": health.problems,
        "deliveries": health.deliveries,
        "verification": health.verification,
        "open_deliveries": health.open_deliveries,
        "gates": current_state.gates,
        "not_built": current_state.unbuilt,
        "quarantine": current_state.quarantine,
        "rungs": health.rungs,
        "first_failing_rung": health.first_failing_rung,
        "checks": health.ladder,
        "catalog_warnings": health.catalog_warnings,
    }


def print_outcome(outcome: Outcome, health: Health) -> None:
    statuses = Counter(attempt.status for attempt in outcome.swept.attempts)
    arrived = ", ".join(f"{number:,} {status}" for status, number in statuses.items())
    built = sum(step.status == "ok" for step in outcome.built)
    if outcome.run_id is None:
        say("Nothing new, so nothing was done.")
    else:
        before = f"; {outcome.verified_before:,} verified earlier" * bool(outcome.verified_before)
        deliveries = f"{arrived}{before}".lstrip("; ") or "none"
        say(f"Deliveries in this run: {deliveries}. Built {count(built, 'model')}.")
        for sentence in health.current_state.erased:
            say(sentence, "yellow")
    if strays := outcome.swept.strays:
        say(
            f"Not loaded, since no manifest names them: {', '.join(map(escape, strays[:3]))}"
            f"{f' and {len(strays) - 3:,} more' if len(strays) > 3 else ''} in landing/. "
            + health.advice("`weir deliver ENTITY FILE` delivers a file with one."),
            "yellow",
        )
    say()


def not_backed_up(exposure: Exposure | None) -> str:
    if exposure is None:
        return "never taken. `weir backup DEST` takes one"
    taken = f"{exposure.taken_at:%Y-%m-%d %H:%M} UTC"
    numbers = (
        (exposure.deliveries, "delivery", "deliveries"),
        (exposure.decisions, "decision", "decisions"),
        (exposure.closes, "close", "closes"),
    )
    if lacking := ", ".join(count(*each) for each in numbers if each[0]):
        size = "over " * exposure.has_more_bytes + count(exposure.bytes, "byte")
        return f"not backed up since {taken}: {lacking}, {size}"
    return f"up to date, taken {taken}"


def print_health(health: Health, *more: tuple[str, str]) -> None:
    _print_accounting(health)
    current_state = health.current_state
    deliveries = (f"{n:,} {s}" for s, n in health.deliveries.items() if n or s == "accepted")
    lines = [("Deliveries", ", ".join(deliveries))]
    for position, (entity, reasons) in enumerate(current_state.quarantine.items()):
        listed = ", ".join(f"{rows:,} {reason}" for reason, rows in reasons.items())
        lines.append(("" if position else "Quarantine", f"{entity}: {listed}"))
    if not current_state.quarantine:
        lines.append(("Quarantine", "empty"))
    warnings = [gate for gate in current_state.gates if gate.failing and not gate.blocks]
    failed = sum(gate.blocks for gate in current_state.gates)
    passed = len(current_state.gates) - len(warnings) - failed
    lines.append(("Gates", f"{passed:,} passed, {len(warnings):,} warned, {failed:,} failed"))
    lines += [("", f"{g.model} {g.name}: {g.failing:,}; {g.detail}".rstrip("; ")) for g in warnings]
    if current_state.unbuilt:
        names = ", ".join(step.step for step in current_state.unbuilt)
        lines.append(("Not built", f"{names}. Tables keep their last good figures"))
    print_table(["", ""], [*lines, *more])
    say()
    print_ladder(health)
    print_verdict(health)
    for warning in health.catalog_warnings:
        say(warning, "yellow")


def print_ladder(health: Health) -> None:
    print_table(["Ladder", "", ""], (_rung_line(health, rung) for rung in Rung))
    _print_verification(health)


def print_checks(health: Health) -> None:
    rows = (
        (r.rung, r.check_name, r.status, figure(r.expected), figure(r.actual), r.unit, r.cause)
        for r in health.ladder
    )
    unchecked = [rung for rung in Rung if all(result.rung != rung for result in health.ladder)]
    nothing = ((rung, "", Verdict.NOT_CHECKED, *[None] * 4) for rung in unchecked)
    print_table(["Rung", "Check", "Status", "Expected", "Actual", "", "Cause"], [*rows, *nothing])
    _print_verification(health)


def print_verdict(health: Health) -> None:
    verdict, problems = health.verdict, health.problems
    say()
    if problems:
        say(f"Needs attention: {count(len(problems), 'problem')}.", "red", bold=True)
    elif not health.ladder:
        say("Nothing has been loaded yet.", bold=True)
    else:
        if verdict.left_out.rows:
            advice = f"Left out, in quarantine: {verdict.left_out}. See `weir quarantine list`."
            say(health.advice(advice), "yellow")
        say(*_ALL_WELL[verdict.trust], bold=True)
    shown = problems[:_MOST_PROBLEMS]
    for number, problem in enumerate(shown, start=1):
        say(f"{number:>3}. {escape(problem.subject)} ({problem.cause})")
        say("     " + problem.detail.replace("\n", "\n     "))
        if number == len(shown) or shown[number].next_step != problem.next_step:
            say(f"     {problem.next_step}")
    if len(problems) > len(shown):
        say(f"     ... and {len(problems) - len(shown):,} more; --json lists them all.")
    if health.is_behind:
        waiting = "Something has changed since then, and is waiting for `weir run`."
        say(health.advice(waiting), "yellow")
    if run := health.next_run:
        say(f"The next run is due at {run.at.astimezone(UTC):%Y-%m-%d %H:%M} UTC: {run.why}.")


def _print_verification(health: Health) -> None:
    if verification := str(health.verification):
        say()
        say(f"Deliveries checked: {verification}.")


def _print_accounting(health: Health) -> None:
    """Print a table of where each entity's delivered rows and amounts went."""
    results = [r for r in health.ladder if r.terms and not r.check_name.endswith(".keys")]
    results = [result for result in results if not result.is_checksum]
    if not results:
        return
    is_brief = len(results) > _MOST_LINES
    results = [r for r in results if not is_brief or r.check_name.endswith(".rows")]
    occurring = (t for result in results for t, part in result.terms.items() if part)
    terms = list(dict.fromkeys(["current", *sorted(occurring, key=TERMS.index)]))
    is_short = any(result.expected != result.actual for result in results)
    rows = []
    for result in results:
        entity, _, measure = result.check_name.partition(".")
        label = f"{entity} rows" if measure == "rows" else f"  {measure} {result.currency or ''}"
        gap = [figure((result.expected or 0) - (result.actual or 0))] if is_short else []
        rows.append(
            [label, figure(result.expected), *(figure(result.terms.get(t, 0)) for t in terms), *gap]
        )
    print_table(["", "delivered", *terms, *(["unaccounted"] if is_short else [])], rows)
    if is_brief:
        say(health.advice("`weir explain ENTITY` shows the same for its money."))
    say()


def _rung_line(health: Health, rung: Rung) -> tuple[str, Verdict, str]:
    verdict = health.rungs[rung]
    results = [result for result in health.ladder if result.rung == rung]
    notable = [result for result in results if result.status == verdict != Verdict.PASS]
    notes = list(dict.fromkeys(r.cause or f"{r.check_name}: {r.detail}" for r in notable))
    note = ", ".join(notes[:2]) + (", ..." if len(notes) > 2 else "")
    if not results:
        note = "nothing is declared"
    return f"  {rung}", verdict, _COMPARES[rung] + (f": {note}" if note else "")
