"""A report's pages: Overview, Trend, one for each fact or all-time summary, and Reconciliation."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lakeweir.outputs.powerbi import own_tables, visuals
from lakeweir.outputs.powerbi.measures import Made
from lakeweir.outputs.powerbi.model import Column, Kind, Measure, Table
from lakeweir.outputs.powerbi.own_tables import CHECKS, CODE, DATE, HAS_DETAIL, MONTH, TOTALS
from lakeweir.outputs.powerbi.star import Axis, Star
from lakeweir.outputs.powerbi.visuals import Page, Row
from lakeweir.project.powerbi import MOST_HEADLINES, subject

_TOP, _CARDS, _KINDS = 80, 112, 176
_MOST_SLICERS, _MOST_DESCRIBING, _MOST_TRENDS, _MOST_COUNTS = 2, 9, 3, 2


@dataclass(frozen=True)
class Pages:
    title: str
    star: Star
    tables: Mapping[str, Table]
    made: Mapping[str, Made]
    headlines: Sequence[Measure]
    details: Mapping[str, Sequence[Measure]]
    own: Mapping[str, Measure]
    """The measures that every project has."""

    def __iter__(self) -> Iterator[Page]:
        yield self._overview()
        yield self._trend()
        for name in self.star.summaries:
            if name not in self.star.dated and self._only_of(name):
                yield self._all_time(name)
        yield from map(self._detail, self.star.facts)
        yield self._reconciliation()

    def _overview(self) -> Page:
        axes, first = self._axes(self.star.dated), self.headlines[0]
        by, per = (_named(axes[0]), subject(axes[0].model).lower()) if axes else (MONTH, "month")
        charts = [
            visuals.line("days", f"{first.name} by day", DATE, first),
            visuals.bars("groups", f"{first.name} by {per}", by, first, ranked=bool(axes)),
        ]
        groups = [by, *axes[0].shown[1:]] if axes else [by]
        table = visuals.table("table", f"By {per}", [*groups, *self.headlines], by)
        top = self._top(self.title, axes)
        return Page(
            "overview", "Overview", [top, self._cards(self.headlines), Row(charts), Row([table])]
        )

    def _trend(self) -> Page:
        charts = [
            visuals.line(f"days_{number}", f"{each.name} by day", DATE, each)
            for number, each in enumerate(self.headlines[:_MOST_TRENDS], start=1)
        ]
        table = visuals.table("table", "By day", [DATE, *self.headlines], DATE)
        top = self._top("Trend", self._axes(self.star.dated))
        return Page("trend", "Trend", [top, Row(charts), Row([table])])

    def _all_time(self, name: str) -> Page:
        axes, title = self._axes([name]), f"{subject(name)}, all time"
        made = sorted(self._only_of(name), key=lambda each: not each.currencies)
        suffix = f" - {subject(name).lower()}"
        measures = [replace(m.measure, caption=m.measure.name.removesuffix(suffix)) for m in made]
        groups = [each for each in self.star.summaries[name].columns.values() if not each.is_hidden]
        groups += [column for axis in axes for column in axis.shown]
        table = visuals.table("table", title, [*groups, *measures], measures[0])
        rows = [self._top(title, axes, has_days=False), self._cards(measures), Row([table])]
        return Page(self._id("summary", name, self.star.summaries), subject(name), rows)

    def _detail(self, name: str) -> Page:
        fact, measures = self.star.facts[name], self.details[name]
        day, grain = fact.columns[fact.days[0]], fact.gold.model.grain
        describing = [
            column
            for source, column in fact.columns.items()
            if column.kind in (Kind.TEXT, Kind.DATE) or source in grain
            if not column.is_hidden and (source in grain or not re.search("^_|_key$", source))
        ]
        columns = list(dict.fromkeys([day, *describing]))[:_MOST_DESCRIBING]
        title = f"Detail: {subject(name).lower()}"
        counts = [each.measure for each in self.made.values() if name in each.models]
        cards = visuals.cards([self.own["Detail window"], measures[0], *counts[:_MOST_COUNTS]])
        # Amounts of different kinds or statuses rarely have a total that means anything.
        kinds = [each for each in columns if each.source in fact.reads and each.kind is Kind.TEXT]
        by_kind = visuals.table("kinds", "Totals", [*kinds, *measures], None, totals=False)
        table = visuals.table("table", "Rows", [*columns, *measures], day, totals=False)
        rows = [self._top(title, self._axes([name])), Row([cards, by_kind], _KINDS), Row([table])]
        page = self._id("detail", name, self.star.facts)
        return Page(page, title, rows, [visuals.only_where_true(f"{page}_window", HAS_DETAIL)])

    def _reconciliation(self) -> Page:
        checks, totals = self.tables[CHECKS], self.tables[TOTALS]
        of_checks = [each for name, each in self.own.items() if name.startswith("Check ")]
        of_export = [each for name, each in self.own.items() if name.startswith("Export ")]
        groups = [checks["Summary"], checks["Figure"], *[CODE] * self._has_money]
        exported: list[visuals.Field] = [totals[name] for name in ("Table", "Figure", "Currency")]
        exported += of_export
        title = "Summaries against detail, on the selected days that have detail"
        below = [
            visuals.table("export", "reconciliation.json, all days", exported, None, totals=False),
            visuals.table("ladder", "At the export", own_tables.export_state().columns, None),
        ]
        rows = [
            Row([visuals.heading("Reconciliation"), _days()], _TOP, first_share=3),
            Row([visuals.table("checks", title, [*groups, *of_checks], None, totals=False)]),
            Row(below, first_share=2),
        ]
        return Page("reconciliation", "Reconciliation", rows)

    def _top(self, title: str, axes: Sequence[Axis], *, has_days: bool = True) -> Row:
        row = [visuals.heading(title), *[_days()] * has_days]
        if self._has_money:
            row.append(visuals.slicer("currency", CODE, "Currency", "Dropdown", only_one=True))
        for number, axis in enumerate(axes[:_MOST_SLICERS], start=1):
            row.append(
                visuals.slicer(f"slicer_{number}", axis.shown[0], subject(axis.model), "Dropdown")
            )
        return Row(row, _TOP, first_share=2 if len(row) < 5 else 1)

    def _cards(self, measures: Sequence[Measure]) -> Row:
        currency = [self.own["Currency shown"]] * self._has_money
        return Row([visuals.cards([*currency, *measures[:MOST_HEADLINES]])], _CARDS)

    def _axes(self, models: Collection[str]) -> list[Axis]:
        """Return the dimensions related to all these models. Any other would repeat the total."""
        return [axis for axis in self.star.axes if set(models) <= set(axis.filters)]

    def _only_of(self, model: str) -> list[Made]:
        return [each for each in self.made.values() if each.models == {model}]

    @property
    def _has_money(self) -> bool:
        return any(each.gold.currency for each in self.star.summaries.values())

    @staticmethod
    def _id(kind: str, name: str, among: Collection[str]) -> str:
        """Return a page's id, which names its folder and is stable as other pages come and go."""
        is_plain = re.fullmatch(r"[a-z0-9_]{1,34}", name)
        return f"{kind}_{name}" if is_plain else f"{kind}-{list(among).index(name)}"


def _days() -> visuals.Visual:
    return visuals.slicer("days_slicer", DATE, "Days", "Between")


def _named(axis: Axis) -> Column:
    return replace(axis.shown[0], caption=subject(axis.model))
