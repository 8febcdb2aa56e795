"""`weir package`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.output import print_json, say
from lakeweir.cli.session import Session


@command("package")
def package(
    session: Session,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to.  [default: the project's dist/]")
    ] = None,
) -> None:
    """Build the Functions' zip and the job's bundle."""
    from lakeweir.adapters.duckdb.warehouse import dbt_target
    from lakeweir.cloud.deploy.package.build import build_package
    from lakeweir.transform.check import check_models

    project = session.loaded
    check_models(project, dbt_target(session.layout))
    built = build_package(project, out or session.layout.root / "dist")
    environments = [name for name, each in project.settings.environments.items() if each.storage]
    if session.as_json:
        print_json({"ok": True, **asdict(built), "environments": environments})
        return
    say(f"Functions: {built.functions}\nBundle:    {built.bundle}\nWheel:     {built.wheel.name}")
    if not environments:
        say("No environment in weir.yml names its storage, so these cannot run yet.", "yellow")
