"""The `weir doctor` and `weir smoke` commands, which check and test an environment."""

import platform
from dataclasses import asdict
from typing import Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.options import ASKING
from lakeweir.cli.output import print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import ServiceError
from lakeweir.project.layout import LOCAL


@command("doctor", needs_lake=False)
def doctor(
    session: Session,
    test_alerts: Annotated[
        bool, typer.Option("--test-alerts", help="Only send a test message to each alert channel.")
    ] = False,
) -> int:
    """Check everything that a deployment needs, and that the environment is guarded.

    It changes nothing, and starts no compute. Without --env, it checks only this machine.
    """
    from lakeweir.app.session import diagnose, send_test_alerts
    from lakeweir.cloud.deploy import exit_status

    findings = send_test_alerts(session) if test_alerts else diagnose(session)
    status = exit_status(findings.values())
    if session.as_json:
        checks = [
            {"check": name, "status": f.status, "detail": session.advice(f.detail), "fix": f.fix}
            for name, f in findings.items()
        ]
        print_json({"ok": not status, "environment": session.env, "checks": checks})
        return status
    rows = []
    for name, finding in findings.items():
        rows.append((str(finding.status), name, " ".join(session.advice(finding.detail).split())))
        rows += (("", "", f"  {step}") for step in finding.fix)
    print_table(("", "", ""), rows)
    if session.is_local and not test_alerts:
        names = session.settings.environments if session.is_in_project else {}
        name = next((each for each in names if each != LOCAL), "NAME")
        say(
            "\nOnly a deployment needs these. "
            f"`weir doctor --env {name}` checks an environment in Azure too."
        )
    return status


@command("smoke", takes=ASKING)
def smoke(
    session: Session,
    kill: Annotated[
        bool, typer.Option("--kill", help="Also test the kill switch, which stops all compute.")
    ] = False,
) -> int:
    """Test a deployed environment from end to end.

    It sends a good, a repeated and a corrupt delivery, and loads them apart from your tables.
    """
    from importlib.metadata import version

    from lakeweir.cloud.deploy import Smoke, require_testable

    cloud = session.in_cloud()
    environment, generation = cloud.environment, require_testable(cloud.environment)
    does = cloud.describe_run("load three rows into a catalog of their own")
    does += ", and then stop every run and warehouse for some minutes" if kill else ""
    if cloud.dry_run:
        return cloud.print_not_started(does)
    cloud.require_consent(f"This will {does}.")
    given = environment, generation, cloud.runner.run_job, cloud.guarding.guard, cloud.pauses()
    findings = Smoke(*given, cloud.note_step).run(tries_kill=kill)
    has_passed = all(each.status == "PASS" for each in findings)
    setting = {
        "lakeweir": version("lakeweir"),
        "python": platform.python_version(),
        "region": environment.settings.region,
        "generation": generation.number,
        "trial": generation.trial_ends_at is not None,
    }
    if cloud.as_json:
        print_json({"ok": has_passed, **setting, "checks": [asdict(each) for each in findings]})
    else:
        say(", ".join(f"{name} {value}" for name, value in setting.items()))
        print_table(("", "", ""), [(f.status, f.check, f"{f.seconds} s") for f in findings])
        for detail in filter(None, (each.detail for each in findings)):
            say(f"\n{detail}")
    return 0 if has_passed else ServiceError.exit_status
