"""The Reconciliation page's measures, which recompute each of `meta.sums` from the loaded facts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lakeweir.outputs.powerbi import own_tables
from lakeweir.outputs.powerbi.formulas import Translator, UntranslatableError
from lakeweir.outputs.powerbi.gold import GoldTable
from lakeweir.outputs.powerbi.loading import Loading
from lakeweir.outputs.powerbi.model import Column, Kind, Measure, Table, number_format
from lakeweir.outputs.powerbi.quoting import render
from lakeweir.outputs.powerbi.star import Star
from lakeweir.project.meta import Sum
from lakeweir.project.powerbi import label, summed_columns, unique


@dataclass(frozen=True)
class Check:
    summary: str
    figure: str
    obstacle: str | None = None
    """Why the figure cannot be compared with its fact, or None if it can."""
    ours: Column | None = None
    theirs: Column | None = None
    other_day: Column | None = None
    """The fact's date column that the summary groups by, if that is not the fact's main date."""
    is_by_currency: bool = True


def load_facts(star: Star) -> None:
    """Add the facts behind the summaries to the star, with each date column that they group by."""
    days: dict[str, dict[str, None]] = defaultdict(dict)
    for summary in star.summaries.values():
        for declared in summary.gold.model.sums:
            if day := _day_in_fact(star, summary, declared):
                days[declared.table][day] = None
    for name, counted_on in days.items():
        star.load_fact(name, counted_on)


def checks_of(star: Star) -> Iterator[Check]:
    """Yield a check of each figure in the daily summaries. All-time summaries get none."""
    for name, summary in star.dated.items():
        figures: list[str] = []
        for declared in summary.gold.model.sums:
            rows = {declared.rows: "1"} if declared.rows else {}
            for column, sql in (rows | declared.amounts).items():
                note = " (control total)" if (name, column) in star.balances else ""
                figures.append(unique(label(column, star.naming.terms) + note, figures))
                check = _check(star, summary, declared, figures[-1], column, sql)
                if check.obstacle:
                    star.notes.append(
                        f"{name}.{column} is not held against detail: {check.obstacle}."
                    )
                yield check


def reconciliation(star: Star, checks: list[Check]) -> tuple[list[Table], list[Measure]]:
    loaded = [
        (summary, summary.columns[name] if name else None, summary.currency())
        for summary in star.summaries.values()
        for name in (None, *summary.gold.model.amounts)
        if name is None or name in summary.columns
    ]
    tables = [
        own_tables.checks([(each.summary, each.figure, each.obstacle) for each in checks]),
        own_tables.totals(
            [each.gold.model.table for each in star.loadings.values()],
            [(each.gold.model.table, c.source if c else None) for each, c, _ in loaded],
        ),
        own_tables.export_state(),
    ]
    places = (
        each.columns[name].places
        for each in star.loadings.values()
        for name in (*summed_columns(each.gold.model), *each.gold.model.amounts)
        if name in each.columns
    )
    number = number_format(max(places, default=0))
    context = {"checks": checks, "loaded": loaded, "axes": star.axes}

    def measure(name: str, caption: str, template: str, side: str | None = None) -> Measure:
        dax = render(f"{template}.dax", side=side, **context)
        shown_as = None if caption == "Result" else number
        return Measure(name, dax, shown_as, "Reconciliation", caption=caption)

    return tables, [
        measure("Check summary", "In the summary", "check_side", "ours"),
        measure("Check detail", "From the detail", "check_side", "theirs"),
        measure("Check difference", "Difference", "check_difference"),
        measure("Check result", "Result", "check_result"),
        measure("Export total", "Exported", "export_total"),
        measure("Export loaded", "Loaded", "export_loaded"),
        measure("Export result", "Result", "export_result"),
    ]


def _day_in_fact(star: Star, summary: Loading, declared: Sum) -> str | None:
    fact = star.gold.get(declared.table)
    if fact is None or declared.table in star.summaries:
        return None
    try:
        day = Translator(fact.kinds).plain_column(declared.by[summary.gold.day or ""])
    except (KeyError, UntranslatableError):
        return None
    is_loadable = Loading(fact, fact.name, star.naming).can_load(day)
    return day if fact.kinds[day] is Kind.DATE and is_loadable else None


def _check(
    star: Star, summary: Loading, declared: Sum, figure: str, column: str, sql: str
) -> Check:
    names = summary.name, figure
    if declared.table not in star.gold or declared.table in star.summaries:
        return Check(*names, f"{declared.table} is not a fact in Gold")
    if not (day := _day_in_fact(star, summary, declared)):
        return Check(*names, f"its day is not a date column of {declared.table}")
    if column not in summary.columns:
        return Check(*names, "it is not loaded")
    fact, ours = star.facts[declared.table], summary.columns[column]
    translator = Translator(fact.gold.kinds)
    try:
        formula = translator.share(sql, declared.where)
    except UntranslatableError as error:
        return Check(*names, f"Power Query has no exact form of {error}")
    is_by_currency = bool(summary.gold.currency and fact.gold.currency)
    is_amount = column != declared.rows
    if is_amount and _currencies_differ(summary.gold, fact.gold, declared, translator):
        return Check(*names, f"its currency is not that of {declared.table}")
    fact.reads += translator.reads
    theirs = fact.add(f"For {summary.name} {label(column)}", ours.kind, formula, ours.places)
    other_day = None if day == fact.days[0] else fact.columns[day]
    return Check(*names, None, ours, theirs, other_day, is_by_currency)


def _currencies_differ(
    summary: GoldTable, fact: GoldTable, declared: Sum, used: Translator
) -> bool:
    """Whether the Currency slicer would filter summary and fact differently from the ladder."""
    if bool(summary.currency) != bool(fact.currency) or set(used.reads) & set(fact.foreign):
        return True
    theirs = fact.currency and fact.currency.column
    return bool(declared.currency) and theirs not in declared.currency.values()
