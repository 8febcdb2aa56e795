"""A report's star schema: summaries and facts, filtered by days, currency and dimensions."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from lakeweir.core.errors import suggest
from lakeweir.outputs.powerbi.gold import GoldTable
from lakeweir.outputs.powerbi.loading import Loading, Naming
from lakeweir.outputs.powerbi.model import Column, Kind, Relationship, Table
from lakeweir.outputs.powerbi.own_tables import CODE, DATE, OWN_NAMES
from lakeweir.project.parsing import Fault, Place
from lakeweir.project.powerbi import Dimension, Report, split_link, summed_columns, unique


@dataclass(frozen=True)
class Axis:
    """A loaded dimension, with the columns that pages slice and group by."""

    model: str
    table: Table
    shown: tuple[Column, ...]
    filters: tuple[str, ...]
    """The summaries and facts that the dimension filters, by model name."""


@dataclass
class Star:
    """A star schema being built. `faults` stop the generation; `notes` say what was left out."""

    report: Report
    gold: Mapping[str, GoldTable]
    naming: Naming
    summaries: dict[str, Loading] = field(default_factory=dict)
    facts: dict[str, Loading] = field(default_factory=dict)
    axes: list[Axis] = field(default_factory=list)
    relationships: list[Relationship] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _names: list[str] = field(default_factory=lambda: list(OWN_NAMES))

    @property
    def loadings(self) -> dict[str, Loading]:
        return self.summaries | self.facts

    @property
    def dated(self) -> dict[str, Loading]:
        return {name: each for name, each in self.summaries.items() if each.gold.day}

    @property
    def balances(self) -> list[tuple[str, str]]:
        """The (model, column) of each declared balance, and of the fact amounts behind it."""
        figures = self.report.measures.values()
        declared = [split_link(figure.balance) for figure in figures if figure.balance]
        return declared + [
            (each.table, word)
            for model, column in declared
            for each in self.gold[model].model.sums
            for word in re.findall(r"\w+", each.amounts.get(column, ""))
        ]

    def load_summaries(self) -> None:
        """Load each summary's day, grain, text and summed columns. Measures load the others."""
        for index, name in enumerate(self.report.summaries):
            if not self._is_built(name, ("summaries", index)):
                continue
            summary = self.summaries[name] = self._loading(name)
            model, day = summary.gold.model, summary.gold.day
            if day and self.has(summary, day, ("summaries", index)):
                self.relationships.append(Relationship(summary.load(day, is_hidden=True), DATE))
            texts = (column for column, kind in summary.gold.kinds.items() if kind is Kind.TEXT)
            for column in filter(summary.can_load, (*model.grain, *texts)):
                summary.load(column)
            self._load_amounts(summary, summed_columns(model))
        if not self.faults and not self.dated:
            self.faults.append((("summaries",), "needs one that is grouped by a date"))

    def load_fact(self, name: str, days: Collection[str]) -> Loading:
        fact = self.facts[name] = self._loading(name)
        fact.days = sorted(days, key=lambda day: day != fact.gold.day)
        for day in fact.days:
            self.relationships.append(Relationship(fact.load(day), DATE, day == fact.days[0]))
        amounts = fact.gold.model.amounts
        for column in filter(fact.can_load, fact.gold.columns):
            if column not in amounts:
                fact.load(column)
        self._load_amounts(fact, amounts)
        return fact

    def load_dimensions(self) -> None:
        dimensions = {}
        for name, dimension in self.report.dimensions.items():
            if self._is_built(name, ("dimensions", name)):
                dimensions[name] = self._loading(name)
                self._load_dimension(dimensions[name], dimension, ("dimensions", name))
        for index, (model, column) in enumerate(map(split_link, self.report.personal)):
            loading = (self.loadings | dimensions).get(model)
            if loading and self.has(loading, column, ("personal", index)):
                loading.load(column)

    def has(self, loading: Loading, column: str, place: Place) -> bool:
        """Return whether the column can be loaded, and note a fault if not."""
        link = f"{loading.gold.model.name}.{column}"
        if column not in loading.gold.columns:
            fault = f"Gold has no {link}; {suggest(column, loading.gold.columns)}"
        elif column not in loading.gold.kinds:
            fault = f"{link} is {loading.gold.columns[column].type}, which Power BI has no type for"
        elif loading.is_withheld(column):
            fault = f"{link} is personal data; to load it, list it under `personal`"
        else:
            return True
        self.faults.append((place, fault))
        return False

    def _load_amounts(self, loading: Loading, amounts: Collection[str]) -> None:
        if currency := loading.currency():
            self.relationships.append(Relationship(currency, CODE))
        for name in filter(loading.gold.columns.__contains__, amounts):
            why = "is personal" if loading.is_withheld(name) else loading.gold.why_not_added(name)
            if why:
                self.notes.append(f"{loading.gold.model.name}.{name} is left out: it {why}.")
            else:
                loading.load(name, is_hidden=True)

    def _load_dimension(self, loading: Loading, dimension: Dimension, place: Place) -> None:
        key, latest = dimension.key or loading.gold.model.grain[0], dimension.latest
        needed = (key, *dimension.show, *filter(None, [latest]))
        if [name for name in needed if not self.has(loading, name, place)]:
            return
        one = loading.load(key, is_hidden=key not in dimension.show)
        # Summaries keep no version, so history is not applied, and the names say so.
        shown = tuple(loading.load(name, word="now" if latest else "") for name in dimension.show)
        related = dict(self._related(one, key, place))
        if not any(key in each.gold.columns for each in self.loadings.values()):
            self.faults.append((place, f"no summary or fact of this report has a column {key}"))
        self.relationships += related.values()
        table = loading.table(key, latest)
        self.axes.append(Axis(loading.gold.model.name, table, shown, tuple(related)))

    def _related(self, one: Column, key: str, place: Place) -> Iterator[tuple[str, Relationship]]:
        for name, loading in self.loadings.items():
            if key in loading.gold.columns and self.has(loading, key, place):
                if loading.gold.kinds[key] is one.kind:
                    yield name, Relationship(loading.load(key), one)
                else:
                    self.faults.append((place, f"{key} has another type in {name}"))

    def _is_built(self, name: str, place: Place) -> bool:
        if name not in self.gold:
            self.faults.append((place, f"{name} has not been built; see `weir status`"))
        return name in self.gold

    def _loading(self, name: str) -> Loading:
        self._names.append(unique(name, self._names, "table"))
        return Loading(self.gold[name], self._names[-1], self.naming)
