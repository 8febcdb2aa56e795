"""`weir smoke`."""

import platform
import re
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.cloud.session import in_cloud
from lakeweir.cli.decisions import print_dry_run
from lakeweir.cli.options import DryRun, Yes
from lakeweir.cli.output import note, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import ServiceError

if TYPE_CHECKING:
    from lakeweir.cloud.environment import CloudEnvironment

_PRIVATE = r"(?i)\w+://\S+|\S+@\S+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|adb-[\w.]+"


@command("smoke")
def smoke(
    session: Session,
    kill: Annotated[
        bool, typer.Option("--kill", help="Also try the kill switch, which stops all compute.")
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> int:
    """Send three deliveries through an environment, beside your tables, and check each outcome."""
    from lakeweir.cloud.deploy.smoke import Smoke
    from lakeweir.cloud.smoke import smoke_generation
    from lakeweir.guard.generation import require_job

    cloud = in_cloud(session)
    cloud.environment.require_policy()
    generation = require_job(cloud.lake, cloud.env)
    smoke_generation(generation, "")
    cloud.require_unguarded()
    does = cloud.describe_start("load three rows into a catalog of their own")
    does += ", and then stop every run and warehouse for some minutes" if kill else ""
    if dry_run:
        return print_dry_run(session, does)
    cloud.require_consent(f"This will {does}.", yes=yes)
    given = cloud.environment, generation, cloud.carry_out, cloud.guard, cloud.pauses()
    found = Smoke(*given, lambda doing: note(f"{doing}…")).run(tries_kill=kill)

    findings = [
        replace(each, detail=_fit_to_share(each.detail, cloud.environment)) for each in found
    ]
    has_passed = all(each.status == "PASS" for each in findings)
    setting = {
        "lakeweir": version("lakeweir"),
        "python": platform.python_version(),
        "region": cloud.environment.settings.region,
        "generation": generation.number,
        "trial": generation.trial_ends_at is not None,
    }
    if session.as_json:
        print_json({"ok": has_passed, **setting, "checks": [asdict(each) for each in findings]})
    else:
        say(", ".join(f"{name} {value}" for name, value in setting.items()))
        print_table(("", "", ""), [(f.status, f.check, f"{f.seconds} s") for f in findings])
        for detail in filter(None, (each.detail for each in findings)):
            say(f"\n{detail}")
    return 0 if has_passed else ServiceError.exit_status


def _fit_to_share(text: str, environment: "CloudEnvironment") -> str:
    """Without addresses, ids and the names of resources."""
    return re.sub(_PRIVATE, "…", text).replace(environment.settings.names.storage, "…")
