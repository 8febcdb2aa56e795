"""`weir compile`."""

from enum import StrEnum
from typing import Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.output import print_json
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError, suggest


class Engine(StrEnum):
    DUCKDB = "duckdb"
    DATABRICKS = "databricks"


@command("compile", is_local=True)
def compile_rules(
    session: Session,
    entities: Annotated[list[str] | None, typer.Argument(metavar="[ENTITY]...")] = None,
    engine: Annotated[Engine, typer.Option(case_sensitive=False)] = Engine.DUCKDB,
) -> None:
    """Print the SQL that builds Silver from Bronze."""
    from lakeweir.core.dialect import DIALECTS
    from lakeweir.transform.silver.script import scripts_of

    project = session.loaded
    for name in entities or ():
        if name not in project.entities:
            raise UsageError(f"No entity {name!r}; {suggest(name, project.entities)}")
    scripts = scripts_of(project, session.lake, DIALECTS[engine], entities or project.entities)
    if session.as_json:
        print_json({"engine": engine.value, "entities": scripts})
    else:
        typer.echo("\n\n".join(scripts.values()), nl=False)
