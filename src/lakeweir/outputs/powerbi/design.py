"""Designing the semantic model and the pages of one declared report."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lakeweir.outputs.powerbi import own_tables
from lakeweir.outputs.powerbi.checks import checks_of, load_facts, reconciliation
from lakeweir.outputs.powerbi.gold import GoldTable
from lakeweir.outputs.powerbi.loading import Naming
from lakeweir.outputs.powerbi.measures import Made, Measures, labels
from lakeweir.outputs.powerbi.model import Measure, Relationship, Table
from lakeweir.outputs.powerbi.pages import Pages
from lakeweir.outputs.powerbi.star import Star
from lakeweir.outputs.powerbi.visuals import Page
from lakeweir.project.parsing import Fault
from lakeweir.project.powerbi import MOST_HEADLINES, RESERVED, Report, figures_of, find
from lakeweir.transform.catalog import Term


class UnfitError(Exception):
    """A report in `powerbi.yml` does not fit the Gold tables as they are built."""

    def __init__(self, faults: list[Fault]) -> None:
        self.faults = faults


@dataclass(frozen=True)
class Design:
    title: str
    tables: tuple[Table, ...]
    relationships: tuple[Relationship, ...]
    pages: tuple[Page, ...]
    dated: tuple[GoldTable, ...]
    """The summaries that give the calendar its days."""
    notes: tuple[str, ...]


def design(
    title: str, report: Report, gold: Mapping[str, GoldTable], glossary: Iterable[Term]
) -> Design:
    terms = {term.name: term for term in glossary}
    figures = figures_of(report, {name: table.model for name, table in gold.items()}, terms)
    star = Star(report, gold, Naming(terms, (*figures, *RESERVED), report.personal))
    star.load_summaries()
    if star.faults:
        raise UnfitError(star.faults)
    load_facts(star)
    star.load_dimensions()
    measures = Measures(star, terms)
    measures.make(figures)
    headlines = _headlines(star, measures.made)
    if star.faults:
        raise UnfitError(star.faults)

    details = {name: list(measures.of_detail(name)) for name in star.facts}
    checking, own = reconciliation(star, list(checks_of(star)))
    own += labels()
    made = [each.measure for each in measures.made.values()]
    tables = (
        own_tables.figures([*made, *(m for each in details.values() for m in each), *own]),
        own_tables.calendar(),
        own_tables.currencies([each.gold for each in star.summaries.values()]),
        *(axis.table for axis in star.axes),
        *(each.table() for each in star.loadings.values()),
        *checking,
    )
    by_name = {table.name: table for table in tables}
    pages = Pages(title, star, by_name, measures.made, headlines, details, {m.name: m for m in own})
    dated = tuple(each.gold for each in star.dated.values())
    notes = (*star.notes, *_unclassified(star))
    return Design(title, tables, tuple(star.relationships), tuple(pages), dated, notes)


def _headlines(star: Star, made: Mapping[str, Made]) -> list[Measure]:
    """Return the headline measures. By default: the declared ones, then money, then counts."""
    dated = {name: each for name, each in made.items() if each.models <= star.dated.keys()}
    chosen = [find(name, dated) for name in star.report.headlines]
    if not star.faults:
        why = "must be a measure of summaries by day, and not left out"
        star.faults += [(("headlines", at), why) for at, name in enumerate(chosen) if not name]
    if not star.faults and not dated:
        star.faults.append((("summaries",), " ".join(["give no measure by day.", *star.notes])))
    declared = star.report.measures
    ranked = sorted(
        dated, key=lambda name: 0 if name in declared else 2 - bool(dated[name].currencies)
    )
    return [dated[name].measure for name in chosen or ranked[:MOST_HEADLINES] if name]


def _unclassified(star: Star) -> list[str]:
    loaded = {name: tuple(each.columns.values()) for name, each in star.loadings.items()}
    loaded |= {axis.model: axis.table.columns for axis in star.axes}
    unsaid = [
        name
        for name, columns in loaded.items()
        if any(c.source and star.gold[name].columns[c.source].personal is None for c in columns)
    ]
    said = "The catalog gives no personal class to some columns that are loaded, in"
    return [f"{said} {', '.join(unsaid)}."] if unsaid else []
