"""Errors that end a command, each with the exit status that scripts rely on."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


class WeirError(Exception):
    """An expected failure. Its message is complete without a traceback."""

    exit_status = 3


class DataError(WeirError):
    """A problem in the data that needs a person's attention."""

    exit_status = 1


class UsageError(WeirError):
    """The command cannot do what it was asked."""

    exit_status = 2


class NothingBuiltError(UsageError):
    def __init__(self) -> None:
        super().__init__("Nothing has been built yet. Run `weir run` first.")


class ServiceError(WeirError):
    """Lakeweir itself or an outside service failed, through no fault of the data or the user."""


@dataclass(frozen=True, order=True)
class Problem:
    """One fault in a project's files."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class ConfigError(UsageError):
    """Everything that is wrong with a project's files, reported together."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__("\n".join(map(str, self.problems)))


_ON_AN_ENVIRONMENT = (
    *("run", "reconcile", "status", "sql", "explain", "export", "pull", "deliver", "quarantine"),
    *("break", "decision", "catalog", "verify", "close", "changes", "period", "erase"),
    *("doctor", "deploy", "smoke", "teardown", "rebuild", "guard "),
)
_REMEDIES = {
    ("No space left on device", "Disk quota exceeded", "File too large", "not enough space on"): (
        "The disk is full. Nothing is lost: make room, and `weir run` carries on."
    ),
    ("Corrupt database file", "read enough bytes", "replaying WAL", ".duckdb does not open"): (
        ".weir/warehouse.duckdb is damaged. It holds nothing that the lake does not: delete it, "
        "and `weir run` builds it again."
    ),
}


def in_environment(message: str, environment: str) -> str:
    """Add `--env` to the commands in a message, so that none acts on the laptop's lake instead."""
    text, *commands = message.split("`weir ")
    for each in commands:
        command, end, rest = each.partition("`")
        is_meant = command.startswith(_ON_AN_ENVIRONMENT) and "guard simulate" not in command
        if end and is_meant and environment != "local" and "--env " not in command:
            command += f" --env {environment}"
        text += f"`weir {command}{end}{rest}"
    return text


def remedy_for(failure: str) -> str | None:
    """Advise on a full disk or a damaged database, which DuckDB and dbt report only as text."""
    return next((do for signs, do in _REMEDIES.items() if any(s in failure for s in signs)), None)


def nearest_name(found: str, known: Iterable[str]) -> str | None:
    folded = {name.lower(): str(name) for name in sorted(known)}
    return next((folded[each] for each in get_close_matches(found.lower(), folded, n=1)), None)


def suggest(found: str, known: Iterable[str]) -> str:
    """Return a hint for an unknown name: "did you mean 'x'?", or a list of the known names."""
    names = sorted(known)
    if (nearest := nearest_name(found, names)) is not None:
        return f"did you mean {nearest!r}?"
    return f"expected one of: {', '.join(names)}" if names else "none is declared"
