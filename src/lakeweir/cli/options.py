"""Options that several commands take."""

from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import typer

Reason = Annotated[str, typer.Option("--reason", help="Why you decide this, for the record.")]
Day = Annotated[str | None, typer.Option(metavar="DATE", help="Show only this business day.")]
Limit = Annotated[
    int | None, typer.Option(min=1, help="The most rows to list.  [default: 50; all with --json]")
]
Workflows = Annotated[
    bool, typer.Option("--workflows", help="Also write a GitHub workflow that checks and deploys.")
]


def _field(name: str, kind: object, *flags: str, **settings: Any) -> Parameter:
    """Declare an option that sets the `Session` field of this name."""
    option = typer.Option(False if kind is bool else None, *flags, **settings)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=option, annotation=kind)


GLOBAL = (
    _field("project", Path, metavar="DIR", help="The project's folder, if you are not inside it."),
    _field("env", str, help="The environment of weir.yml to work on.  [default: local]"),
    _field("as_json", bool, "--json", help="Print the result as one JSON document."),
    _field("debug", bool, "--debug", help="Show the traceback of an error."),
)
DRY_RUN = (_field("dry_run", bool, "--dry-run", help="Only show what would be done."),)
ASKING = (_field("yes", bool, "--yes", "-y", help="Go ahead without asking."), *DRY_RUN)
_BY = "Who decides, unproven. In Azure, a decision takes your sign-in.  [default: your login]"
DECIDING = (_field("by", str, help=_BY), *ASKING)
