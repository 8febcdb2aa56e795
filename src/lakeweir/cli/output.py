"""Prints text, tables, JSON and CSV. Users' text is never markup, and no figure is cut off."""

import csv
import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from itertools import chain

import typer

from lakeweir.core.escaping import escape, escape_lines, without_formula

_COLOURS = {"PASS": "green", "EXPLAINED": "cyan", "NOT_CHECKED": "yellow", "FAIL": "red"}


class Figure(str):
    """A formatted number, which a table aligns to the right."""


class _Lines:
    """A stream for `csv` that ends lines with \\n. With `lineterminator`, \\r may go unquoted."""

    def write(self, line: str) -> int:
        return sys.stdout.write(line.removesuffix("\r\n") + "\n")


def say(text: str = "", colour: str | None = None, *, bold: bool = False) -> None:
    typer.secho(escape_lines(text), fg=colour, bold=bold or None)


def say_truncated(shown: int, how_to_see_more: str) -> None:
    say(f"Only the first {shown:,} rows are shown. {how_to_see_more}", "yellow")


def complain(text: str) -> None:
    typer.secho(escape_lines(text), fg="red", err=True)


def note(text: str) -> None:
    """Print to standard error, so that JSON and CSV output stay valid."""
    typer.secho(escape_lines(text), fg="yellow", err=True)


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def figure(number: Decimal | int | None) -> Figure:
    return Figure("" if number is None else f"{Decimal(number):,f}")


def signed(amount: Decimal) -> Figure:
    return Figure(f"{amount:+,f}" if amount else f"{abs(amount):f}")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    from rich.cells import cell_len

    body = list(rows)
    numeric = (Figure, int, float, Decimal)
    right = [any(isinstance(row[at], numeric) for row in body) for at in range(len(header))]
    lines = [[escape(_text(cell)) for cell in row] for row in (header, *body)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines if any(header) else lines[1:]):
        cells = []
        for text, width, is_right in zip(line, widths, right, strict=True):
            gap = " " * (width - cell_len(text))
            shown = typer.style(text, fg=_COLOURS[text]) if text in _COLOURS else text
            cells.append(gap + shown if is_right else shown + gap)
        is_header = number == 0 and any(header)
        typer.secho((" " * indent + "  ".join(cells)).rstrip(), dim=is_header or None)


def print_json(document: object) -> None:
    typer.echo(json.dumps(_plain(document), indent=2))


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(_Lines())
    shown = escape if sys.stdout.isatty() else str
    writer.writerows(map(shown, map(_csv_cell, row)) for row in chain([header], rows))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda doing, done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), "{task.description}", BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def report(doing: str, done: int, total: int) -> None:
            label = f"{doing} {min(done, total)}/{total}" if total else doing
            bar.update(task, description=label, completed=min(done, total), total=total + 1)

        yield report


def _text(value: object) -> str:
    plain = value if isinstance(value, date) else _plain(value)
    if isinstance(plain, list | dict | bool):
        return json.dumps(plain, ensure_ascii=False)
    return "" if plain is None else str(plain)


def _csv_cell(value: object) -> str:
    return without_formula(value) if isinstance(value, str) else _text(value)


def _plain(value: object) -> object:
    """Convert to JSON's types. Decimals become strings, and times ISO 8601."""
    match value:
        case float() if not math.isfinite(value):
            return str(value)
        case None | bool() | int() | float() | str():
            return value
        case Decimal():
            return f"{value:f}"
        case date() | time():
            return value.isoformat()
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    dump = getattr(value, "model_dump", None)
    return _plain(dump()) if dump else str(value)
