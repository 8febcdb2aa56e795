"""Options that every decision takes."""

from typing import Annotated

import typer

Reason = Annotated[str, typer.Option("--reason", help="Why, for the record.")]
By = Annotated[str | None, typer.Option("--by", help="Who decides.  [default: your login]")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would be recorded.")]
