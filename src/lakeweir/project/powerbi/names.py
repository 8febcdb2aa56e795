"""Name a report's measures. Power BI compares names without regard to case."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import count

from lakeweir.project.meta import Model
from lakeweir.project.powerbi.reports import Figure, Report

# The measures that every project has.
RESERVED = (
    *("Check summary", "Check detail", "Check difference", "Check result"),
    *("Export total", "Export loaded", "Export result", "Currency shown", "Detail window"),
)
PLACEHOLDER = "_"
"""The name of the hidden column in the table that holds the measures."""
_PREFIXES = ("daily", "mart", "fct", "dim")


def label(name: str, terms: Collection[str] = ()) -> str:
    """Turn `net_sales` into Net sales. A word that the glossary has in capitals keeps them."""
    words = "".join(c if c.isprintable() and c != "_" else " " for c in name).split()
    text = " ".join(word.upper() if word.upper() in terms else word for word in words)[:80].strip()
    return text[:1].upper() + text[1:] or "Unnamed"


def subject(model: str) -> str:
    """Turn `fct_order_line` into Order line."""
    first, _, rest = model.partition("_")
    return label(rest if first in _PREFIXES and rest else model)


def unique(name: str, taken: Iterable[str], word: str = "") -> str:
    folded = {each.casefold() for each in taken}
    first = f"{name} {word}".rstrip()
    options = (f"{first} {n}" if n > 1 else first if n else name for n in count())
    return next(option for option in options if option.casefold() not in folded)


def find(name: str, names: Iterable[str]) -> str | None:
    return next((each for each in names if each.casefold() == name.casefold()), None)


def summed_columns(model: Model) -> list[str]:
    names = (name for each in model.sums for name in (each.rows, *each.amounts) if name)
    return list(dict.fromkeys(names))


def figures_of(
    report: Report, models: Mapping[str, Model], terms: Collection[str] = ()
) -> dict[str, Figure]:
    """Return the declared measures, then a sum of each column that the ladder proves to add up.

    A column that is declared alone, as a balance or under another name, gets no second measure.
    """
    declared = {
        figure.columns[0] for figure in report.measures.values() if len(figure.columns) == 1
    }
    summaries = [models[name] for name in dict.fromkeys(report.summaries) if name in models]
    columns = [(model.name, column) for model in summaries for column in summed_columns(model)]
    uses = Counter(label(column).casefold() for _, column in columns)
    figures = dict(report.measures)
    for model, column in columns:
        if (model, column) not in declared:
            name = label(column, terms)
            if uses[name.casefold()] > 1 or find(name, (*figures, *RESERVED)):
                name = f"{name} - {subject(model).lower()}"
            figures[unique(name, figures)] = Figure(sum=(f"{model}.{column}",))
    return figures
