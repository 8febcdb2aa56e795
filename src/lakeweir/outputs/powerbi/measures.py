"""DAX measures: sums, balances, distinct counts and their quotients. None adds two currencies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from lakeweir.outputs.powerbi.loading import Loading
from lakeweir.outputs.powerbi.model import Column, Kind, Measure, number_format
from lakeweir.outputs.powerbi.quoting import render
from lakeweir.outputs.powerbi.star import Star
from lakeweir.project.parsing import Place
from lakeweir.project.powerbi import Figure, find, subject, unique
from lakeweir.transform.catalog import Term


@dataclass(frozen=True)
class Made:
    measure: Measure
    models: frozenset[str]
    currencies: tuple[Column, ...] = ()
    places: int = 0


@dataclass
class Measures:
    star: Star
    glossary: Mapping[str, Term]
    made: dict[str, Made] = field(default_factory=dict)

    def make(self, figures: Mapping[str, Figure]) -> None:
        """Make each figure's DAX measure, skipping default sums whose column is not loaded."""
        made = self.made
        for name, figure in sorted(figures.items(), key=lambda item: bool(item[1].operands)):
            place = ("measures", name)
            if figure.operands:
                self._quotient(name, figure, place)
            elif name in self.star.report.measures or self._is_loaded(figure):
                self._from_columns(name, figure, place)
        self.made = {name: made[name] for name in figures if name in made}

    def of_detail(self, model: str) -> Iterator[Measure]:
        """Yield measures of a fact's rows and amounts. A balance is blank over several days."""
        fact = self.star.facts[model]
        amounts = [fact.columns[name] for name in fact.gold.model.amounts if name in fact.columns]
        taken = list(self.star.naming.measures)
        for column in (None, *amounts):
            caption = str(column.caption) if column else "Rows"
            taken.append(unique(f"{caption} - {fact.name}", taken))
            currencies = _currencies([fact]) if column else ()
            is_balance = column and (model, column.source) in self.star.balances
            one_day = fact.columns[fact.days[0]] if is_balance else None
            context = {"table": fact.name, "currencies": currencies, "one_day": one_day}
            yield Measure(
                taken[-1],
                render("detail.dax", column=column, **context),
                number_format(column.places if column else 0),
                "Detail",
                column.description if column else None,
                caption,
            )

    def _is_loaded(self, figure: Figure) -> bool:
        return all(name in self.star.summaries[model].columns for model, name in figure.columns)

    def _from_columns(self, name: str, figure: Figure, place: Place) -> None:
        found = [self._column(figure, model, column, place) for model, column in figure.columns]
        if None in found:
            return
        columns = [column for column in found if column]
        loadings = [self.star.loadings[model] for model, _ in figure.columns]
        is_money = [_is_money(each, c) for each, c in zip(loadings, columns, strict=True)]
        currencies = _currencies(loadings) if any(is_money) and not figure.distinct else ()
        is_dated = [bool(each.gold.day) for each in loadings]
        if len(set(is_money)) > 1 or len(set(is_dated)) > 1:
            fault = "adds unlike columns: money and counts, or days and all time"
            self.star.faults.append((place, fault))
            return
        if figure.distinct:
            dax = render("distinct.dax", column=columns[0])
        elif figure.balance:
            dax = self._balance(loadings[0], columns[0], currencies, place)
        else:
            dax = render("sum.dax", columns=columns, currencies=currencies, is_dated=is_dated[0])
        places = 0 if figure.distinct else max(column.places for column in columns)
        models = frozenset(model for model, _ in figure.columns)
        is_declared = name in self.star.report.measures
        folder = "Main" if is_declared else subject(figure.columns[0][0])
        meaning = self._meaning(name) or (columns[0].description if len(columns) == 1 else None)
        measure = Measure(name, dax, number_format(places), folder, meaning)
        self.made[name] = Made(measure, models, currencies, places)

    def _column(self, figure: Figure, model: str, name: str, place: Place) -> Column | None:
        if (loading := self.star.loadings.get(model)) is None:
            self.star.faults.append((place, f"{model} is not loaded: no summary has its days"))
        elif self.star.has(loading, name, place):
            if figure.distinct or not (why := loading.gold.why_not_added(name)):
                return loading.load(name, is_hidden=not figure.distinct)
            self.star.faults.append((place, f"{model}.{name} {why}"))
        return None

    def _balance(
        self, summary: Loading, column: Column, currencies: tuple[Column, ...], place: Place
    ) -> str:
        day, grain = summary.gold.day, summary.gold.model.grain
        if day is None:
            self.star.faults.append((place, "a balance needs a summary that is grouped by a date"))
            return ""
        names = (name for name in grain if name != day and self.star.has(summary, name, place))
        holders = [summary.load(name) for name in names]
        context = {"holders": holders, "day": summary.load(day), "currencies": currencies}
        return render("balance.dax", column=column, **context)

    def _quotient(self, name: str, figure: Figure, place: Place) -> None:
        found = [find(operand, self.made) for operand in figure.operands]
        if None in found:
            missing = figure.operands[found.index(None)]
            self.star.faults.append((place, f"the measure {missing!r} was left out"))
            return
        over, under = (self.made[str(each)] for each in found)
        currencies = tuple(dict.fromkeys((*over.currencies, *under.currencies)))
        dax = render("quotient.dax", over=over.measure, under=under.measure, currencies=currencies)
        shown_as = "0.00%" if figure.ratio else number_format(max(over.places, 2))
        meaning = self._meaning(name) or f"{over.measure.name} over {under.measure.name}."
        measure = Measure(name, dax, shown_as, "Main", meaning)
        self.made[name] = Made(measure, over.models | under.models, currencies)

    def _meaning(self, name: str) -> str | None:
        term = find(name, self.glossary)
        return self.glossary[term].meaning if term else None


def labels() -> list[Measure]:
    return [
        Measure("Currency shown", render("currency_shown.dax"), None, "Labels", caption="Currency"),
        Measure("Detail window", render("detail_window.dax"), None, "Labels", caption="Days shown"),
    ]


def _is_money(loading: Loading, column: Column) -> bool:
    """Whether a column is money, which needs a single currency. An integer amount may be pence."""
    is_amount = column.kind is Kind.FIXED or column.source in loading.gold.model.amounts
    return is_amount and loading.gold.currency is not None


def _currencies(loadings: list[Loading]) -> tuple[Column, ...]:
    return tuple(dict.fromkeys(filter(None, (each.currency() for each in loadings))))
