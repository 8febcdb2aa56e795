"""The `weir init`, `check` and `compile` commands: create a project, validate it, print its SQL."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.options import Workflows
from lakeweir.cli.output import count, print_json, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import ConfigError, UsageError, suggest
from lakeweir.project.layout import Layout

WORKFLOW_ADVICE = 'In .github/workflows/lakeweir.yml, fill in the two lines under "Yours".'


@command("init", is_local=True)
def init(
    session: Session,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to create it in.")],
    example: Annotated[
        str | None, typer.Option(help="Start from an example: lumen-ridge or online-retail.")
    ] = None,
    workflows: Workflows = False,
) -> None:
    """Create a project, with its Terraform and runbooks."""
    from lakeweir.project.scaffold import create_project

    layout = create_project(folder, example, workflows=workflows)
    refresh_schemas(layout)
    if example:
        from lakeweir.project.load import load_project
        from lakeweir.transform.dbt import refresh_generated

        refresh_generated(load_project(layout), layout.dbt)
    if session.as_json:
        print_json({"ok": True, "project": str(layout.root), "example": example})
    elif example:
        has_readme = (layout.root / "README.md").is_file()
        data = "Its README.md says how to get" if has_readme else "`weir generate` makes its"
        say(f"Wrote the {example} example to {folder}. {data} data.")
    else:
        say(f"Started a project in {folder}. In that folder, describe one of your files:")
        say("  weir source add ENTITY --from FILE")
    if workflows and not session.as_json:
        say(WORKFLOW_ADVICE)


@command("check")
def check(
    session: Session,
    write: Annotated[
        bool,
        typer.Option("--write", help="Also refresh the generated models and editors' schemas."),
    ] = False,
) -> None:
    """Validate weir.yml, the rules, the catalog, the dbt models and powerbi.yml."""
    from lakeweir.cli.render.guard_prices import budgets, print_budgets
    from lakeweir.project.catalog import read_catalog
    from lakeweir.project.powerbi import declaration_problems
    from lakeweir.transform.check import check_project
    from lakeweir.transform.dbt import refresh_generated

    if write:  # First, since an editor's help is wanted most while there are problems.
        refresh_schemas(session.layout)
    try:
        project = session.loaded
    except ConfigError as error:
        others = *read_catalog(session.layout, None).problems, *declaration_problems(session.layout)
        raise ConfigError([*error.problems, *others]) from None
    checked = check_project(project, session.laptop.dbt_target())
    models = checked.models
    if write:
        refresh_generated(project, session.layout.dbt)
    if session.as_json:
        names = {"entities": list(project.entities), "models": [model.name for model in models]}
        notes = {"budgets": budgets(project.settings), "untraced": checked.untraced}
        print_json({"ok": True, "problems": [], **names, **notes})
    else:
        entities = count(len(project.entities), "entity", "entities")
        say(f"No problems in {entities} and {count(len(models), 'model')} of your own.", "green")
        for name, why in checked.untraced.items():
            treated = "Any personal data upstream is taken to flow into all of its columns."
            say(f"The lineage of {name} is unknown, since {why}. {treated}", "yellow")
        print_budgets(project.settings)


class Engine(StrEnum):
    DUCKDB = "duckdb"
    DATABRICKS = "databricks"


@command("compile", is_local=True)
def compile_rules(
    session: Session,
    entities: Annotated[
        list[str] | None, typer.Argument(metavar="[ENTITY]...", help="Print only these entities.")
    ] = None,
    engine: Annotated[
        Engine, typer.Option(case_sensitive=False, help="The SQL dialect to print.")
    ] = Engine.DUCKDB,
) -> None:
    """Print the SQL that builds Silver from Bronze."""
    from lakeweir.core.dialect import DIALECTS
    from lakeweir.transform.silver import scripts_of

    project = session.loaded
    for name in entities or ():
        if name not in project.entities:
            raise UsageError(f"No entity {name!r}; {suggest(name, project.entities)}")
    scripts = scripts_of(project, session.lake, DIALECTS[engine], entities or project.entities)
    if session.as_json:
        print_json({"engine": engine.value, "entities": scripts})
    else:
        typer.echo("\n\n".join(scripts.values()), nl=False)


def refresh_schemas(layout: Layout) -> None:
    from lakeweir.ingest.manifest import Manifest
    from lakeweir.project.parsing import write_schemas

    write_schemas(layout, Manifest)
