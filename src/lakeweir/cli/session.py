"""A session at a terminal, which shows progress and may ask questions."""

import getpass
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

import typer

from lakeweir.app.session import AzureSession, LocalSession, now
from lakeweir.cli.output import note, print_json, progress_bar, say
from lakeweir.core.errors import UsageError
from lakeweir.core.escaping import escape

if TYPE_CHECKING:
    from lakeweir.core.decisions import Signature
    from lakeweir.reconcile.matching import BreakDecision

SHORT_ID = 10
"""How many characters of a decision's id are printed."""
_NEEDS_ENV = "This command works on an environment in Azure. Name one with --env."


def _login() -> str | None:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return None


def what_follows(decisions: "Sequence[BreakDecision]") -> str:
    """Say what must happen before these decisions count."""
    waiting = [each.id[:SHORT_ID] for each in decisions if each.needs_approval]
    then = "`weir run` applies it."
    if len(waiting) == len(decisions) == 1:
        then = f"It counts once someone else has run `weir decision approve {waiting[0]}`."
    elif waiting:
        then = (
            f"A second person must approve {len(waiting):,} of {len(decisions):,} decisions: "
            "see `weir decision list --waiting`. `weir run` applies those that need nobody."
        )
    return then


@dataclass
class Session(LocalSession):
    as_json: bool = False
    debug: bool = False
    dry_run: bool = False
    by: str | None = None
    owns_process: bool = False

    def note(self, text: str) -> None:
        note(text)

    def progress(self) -> AbstractContextManager[Callable[[str, int, int], None]]:
        return progress_bar()

    def in_cloud(self, otherwise: str = _NEEDS_ENV) -> "CloudSession":
        if not isinstance(self, CloudSession):
            raise UsageError(otherwise)
        return self

    def note_if_behind(self) -> None:
        if self.health().is_behind:
            note(self.advice("This is as of the last run. Something is waiting for `weir run`."))

    def describe_run(self, doing: str) -> str:
        """Return a dry run's wording for `doing`, adding in Azure that it starts the billed job."""
        in_azure = f"start the job of {self.env} to {doing}, which wakes billed compute"
        return doing if self.is_local else in_azure

    def print_not_started(self, what: str) -> int:
        if self.as_json:
            print_json({"started": False, "would": what})
        else:
            say(f"Not started: {what}.")
        return 0

    def day(self, text: str | None) -> date | None:
        try:
            return None if text is None else date.fromisoformat(text)
        except ValueError as error:
            raise UsageError(
                f"--day: expected a date such as 2026-06-09, found {text!r}"
            ) from error

    def decider(self) -> str:
        if name := (self.by or "").strip() or _login():
            return name
        raise UsageError("This account has no name. Say who decides, with --by.")

    def signature(self, reason: str) -> "Signature":
        from lakeweir.core.decisions import Signature

        if not reason.strip():
            raise UsageError("--reason is empty. Say why, for whoever reads the books later.")
        return Signature(reason=reason.strip(), decided_at=now(), **self._identity())

    def _identity(self) -> dict[str, str | None]:
        return {"decided_by": self.decider(), "login": _login()}

    def decide(
        self,
        what: str,
        record: Callable[[], object],
        document: Mapping[str, object],
        then: str = "`weir run` applies it.",
    ) -> None:
        """Record a decision such as "retire 2 rows", and print it. `document` is for --json."""
        if not self.dry_run:
            # A decision destroys nothing, so only a person is asked.
            question = escape(f"{what[0].upper()}{what[1:]}?")
            if not self.yes and sys.stdin.isatty() and not typer.confirm(question, err=True):
                raise UsageError("Nothing was recorded.")
            record()
        if self.as_json:
            print_json({"recorded": not self.dry_run, **document})
        else:
            done = f"Recorded: {what}. {self.advice(then)}".rstrip()
            say(f"Not recorded: {what}." if self.dry_run else done)

    def decide_breaks(self, what: str, decisions: "Sequence[BreakDecision]") -> None:
        """Record decisions about breaks, all or none, and say which wait for a second person."""
        from lakeweir.core.decisions import record_all

        then = what_follows(decisions)
        self.decide(what, lambda: record_all(self.lake, decisions), {"decisions": decisions}, then)


@dataclass
class CloudSession(AzureSession, Session):
    owns_logging: bool = True

    def _identity(self) -> dict[str, str | None]:
        name, object_id = self.signed_in
        if self.by and self.by.casefold() != name.casefold():
            note(f"--by is not used in {self.env}. This is recorded under your sign-in, {name}.")
        return {"decided_by": name, "object_id": object_id}

    def require_consent(self, what_it_does: str) -> None:
        if self.yes:
            note(what_it_does)
        elif not sys.stdin.isatty():
            raise UsageError(f"{what_it_does} Pass --yes to go ahead.")
        elif not typer.confirm(f"{what_it_does} Go ahead?", err=True):
            raise UsageError("Nothing was done.")
