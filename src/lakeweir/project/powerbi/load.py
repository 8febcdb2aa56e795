"""Read `powerbi.yml`, and check it against what the dbt models declare."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from lakeweir.core.errors import ConfigError, Problem, suggest
from lakeweir.project.layout import Layout
from lakeweir.project.meta import Model
from lakeweir.project.parsing.document import Document
from lakeweir.project.parsing.schema import Fault, Faults, Place
from lakeweir.project.powerbi.names import PLACEHOLDER, RESERVED, figures_of, find
from lakeweir.project.powerbi.reports import Dimension, Figure, PowerBIFile, Report, split_link

Columns = Mapping[str, Collection[str]]
"""Lower-case column names, for the models whose columns are all known."""


@dataclass(frozen=True)
class Declaration:
    document: Document
    reports: Mapping[str, Report]

    def refuse(self, report: str, faults: Iterable[Fault]) -> None:
        for place, message in faults:
            self.document.report(("reports", report, *place), message)


def load_declaration(layout: Layout, models: Iterable[Model]) -> Declaration:
    declaration = _read(layout, models, columns={})
    if declaration.document.problems:
        raise ConfigError(declaration.document.problems)
    return declaration


def declaration_problems(
    layout: Layout, models: Iterable[Model] | None = None, columns: Columns | None = None
) -> list[Problem]:
    """List what is wrong with `powerbi.yml`. Without `models`, only its syntax is checked."""
    return _read(layout, models, columns or {}).document.problems


def _read(layout: Layout, models: Iterable[Model] | None, columns: Columns) -> Declaration:
    if not layout.powerbi.is_file():
        return Declaration(Document(layout.powerbi.name), {})
    document = Document.read(layout.powerbi, layout.root)
    file = None if document.data is None else document.validate(PowerBIFile, document.data)
    declaration = Declaration(document, file.reports if file else {})
    if models is not None:
        gold = {model.name: model for model in models if model.table.startswith("gold.")}
        for name, report in declaration.reports.items():
            declaration.refuse(name, list(_faults(report, gold)) or _column_faults(report, columns))
    return declaration


def _faults(report: Report, gold: Mapping[str, Model]) -> Faults:
    summaries = [name for name, model in gold.items() if model.sums]
    for index, name in enumerate(report.summaries):
        if name not in summaries:
            advice = suggest(name, summaries)
            yield ("summaries", index), f"{name!r} is no Gold model with meta.sums; {advice}"
        elif name in report.summaries[:index]:
            yield ("summaries", index), f"{name} is given twice; keep one"
    chosen = [gold[name] for name in report.summaries if name in summaries]
    summed = {each.table for model in chosen for each in model.sums}
    facts = sorted(summed.intersection(gold).difference(report.summaries))

    for name, dimension in report.dimensions.items():
        if name in (*report.summaries, *facts):
            yield ("dimensions", name), "is a summary or a fact of this report"
        elif name not in gold:
            yield ("dimensions", name), f"is no Gold model; {suggest(name, gold)}"
        elif fault := _key_fault(dimension, gold[name]):
            yield ("dimensions", name), fault
        elif len(set(dimension.show)) < len(dimension.show):
            yield ("dimensions", name), "shows a column twice; keep one"

    figures = figures_of(report, gold)
    for index, (name, figure) in enumerate(report.measures.items()):
        if other := find(name, (*RESERVED, *list(report.measures)[:index])):
            yield ("measures", name), f"is the name of the measure {other!r}; choose another"
        elif name == PLACEHOLDER:
            yield ("measures", name), "is the name of a hidden column; choose another"
        allowed = facts if figure.distinct else report.summaries
        yield from ((("measures", name), f) for f in _figure_faults(figure, figures, allowed))
    for index, name in enumerate(report.headlines):
        if not find(name, figures):
            yield ("headlines", index), f"no measure {name!r}; {suggest(name, figures)}"
        elif find(name, report.headlines[:index]):
            yield ("headlines", index), f"{name} is given twice; keep one"
    tables = [*report.summaries, *facts, *report.dimensions]
    for index, (model, _) in enumerate(map(split_link, report.personal)):
        if model not in tables:
            yield ("personal", index), f"{model!r} is not in this report; {suggest(model, tables)}"


def _column_faults(report: Report, columns: Columns) -> Faults:
    for place, model, column in _columns_named(report):
        if model in columns and column.lower() not in columns[model]:
            yield place, f"Gold has no {model}.{column}; {suggest(column, columns[model])}"


def _columns_named(report: Report) -> Iterator[tuple[Place, str, str]]:
    for name, dimension in report.dimensions.items():
        for column in filter(None, (dimension.key, *dimension.show, dimension.latest)):
            yield ("dimensions", name), name, column
    for name, figure in report.measures.items():
        yield from ((("measures", name), *link) for link in figure.columns)
    for index, link in enumerate(report.personal):
        yield ("personal", index), *split_link(link)


def _key_fault(dimension: Dimension, model: Model) -> str | None:
    grain = ", ".join(model.grain)
    if dimension.key is None and len(model.grain) != 1:
        return f"needs `key`: a relationship joins on one column, and the grain is {grain}"
    if dimension.key and (dimension.key,) != model.grain and not dimension.latest:
        return f"needs `latest`: the grain is {grain}, so {dimension.key} may repeat"
    return None


def _figure_faults(
    figure: Figure, figures: Mapping[str, Figure], tables: Iterable[str]
) -> Iterator[str]:
    for model, _ in figure.columns:
        if model not in tables:
            kind = "fact" if figure.distinct else "summary"
            yield f"{model!r} is no {kind} of this report; {suggest(model, tables)}"
    if len(set(figure.sum)) < len(figure.sum):
        yield "adds a column twice"
    balances = {other.balance for other in figures.values()}
    for link in balances.intersection(figure.sum):
        yield f"{link} is a balance, and cannot be added over days"
    for operand in figure.operands:
        if not (found := find(operand, figures)):
            yield f"no measure {operand!r}; {suggest(operand, figures)}"
        elif figures[found].operands:
            yield f"{found} is a quotient itself; divide sums, balances or counts"
