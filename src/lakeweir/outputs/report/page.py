"""Rendering the report as one HTML document, which loads nothing and runs only its own scripts."""

import base64
import hashlib
import re
from datetime import date, tzinfo
from decimal import Decimal
from functools import partial
from importlib.resources import files
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lakeweir.core.errors import in_environment
from lakeweir.core.escaping import escape_lines
from lakeweir.outputs.report.ages import AGES
from lakeweir.outputs.report.figures import Report
from lakeweir.outputs.report.mask import currency
from lakeweir.outputs.report.money import Money
from lakeweir.periods import Period
from lakeweir.reconcile.results import Result

_COMMAND = re.compile("`(weir [^`]*)`")
_UNITS = {"archive": "files", "expected": "deliveries"}
_DIGEST = re.compile(r"\b([0-9a-f]{12})[0-9a-f]{52}\b")


def render(report: Report) -> str:
    scripts = [_static(name) for name in ("charts.js", "registers.js", "report.js")]
    return render_page(
        "report.html",
        report.as_of.tzinfo,
        report.environment,
        report=report,
        scripts=[_Own(script) for script in scripts],
        digests=[_digest(script) for script in scripts],
    )


def render_page(template: str, zone: tzinfo | None, environment: str, **values: object) -> str:
    """Fill in a template, with its times in `zone` and its commands aimed at `environment`."""
    templates = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_escaped,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "figure": figure,
        "money": _money,
        "currency": currency,
        "unit": _unit,
        "moment": lambda at: f"{(local := at.astimezone(zone)).day} {local:%B %Y at %H:%M}",
        "counted": _counted,
        "words": lambda name: name.replace("_", " ").capitalize(),
        "name": lambda project: project.replace("_", " ").title(),
        "day": lambda day: f"{day.day} {day:%B %Y}",
        "month": lambda period: f"{Period(period).first_day:%B %Y}",
        "prose": partial(_prose, environment=environment),
        "runs_of": _runs_of,
    }
    style = _Own(_static("report.css"))
    return templates.get_template(template).render(ages=list(AGES), style=style, **values) + "\n"


def figure(number: Decimal | int | None, *, signed: bool = False) -> str:
    """Format a number with every digit, and a true minus sign."""
    if number is None:
        return ""
    sign = "−" if number < 0 else "+" if signed and number else ""
    return f"{sign}{Decimal(number).copy_abs():,f}"


class _Own(Markup):
    """The report's own CSS or JavaScript, which must reach the page unescaped, byte for byte."""


def _escaped(value: object) -> object:
    """Escape control characters, which could hide or reorder the text around them."""
    if not isinstance(value, str) or isinstance(value, _Own):
        return value
    shown = escape_lines(str(value))
    return Markup(shown) if isinstance(value, Markup) else shown


def _money(money: Money) -> str:
    return f"{figure(money.amount)}\N{NO-BREAK SPACE}{money.currency or '(no currency)'}"


def _unit(result: Result) -> str:
    """Say what a check's figures are in: a currency, or what they count."""
    if result.expected is None:
        return ""
    measure = result.check_name.rpartition(".")[2]
    return result.unit or _UNITS.get(measure, "rows" if ":" in measure else measure)


def _counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _prose(text: str, environment: str) -> Markup:
    """Format a message: `weir` commands become code, and digests are shortened."""
    parts = enumerate(_COMMAND.split(_DIGEST.sub(r"\1…", in_environment(text, environment))))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in parts)


def _runs_of(days: list[date], pattern: str) -> list[tuple[str, int]]:
    """Return the headings above a row of days, and how many days each spans."""
    return [(label, len(list(run))) for label, run in groupby(format(d, pattern) for d in days)]


def _static(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
