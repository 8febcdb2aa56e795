"""Generates the Power BI project of each report in `powerbi.yml`, in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lakeweir.core.errors import ConfigError, UsageError
from lakeweir.outputs.powerbi.design import UnfitError, design
from lakeweir.outputs.powerbi.gold import GoldTable
from lakeweir.outputs.powerbi.own_tables import Connection, parameters
from lakeweir.outputs.powerbi.pbip import project_files
from lakeweir.project.files import Files
from lakeweir.project.powerbi import Declaration, Report, label
from lakeweir.transform.catalog import Term


@dataclass(frozen=True)
class Generated:
    name: str
    files: Files
    pages: tuple[str, ...]
    measures: int
    notes: tuple[str, ...]


def generate(
    project: str,
    declaration: Declaration,
    gold: Mapping[str, GoldTable],
    glossary: Iterable[Term],
    connection: Connection,
) -> list[Generated]:
    generated, terms = [], list(glossary)
    for name, report in (declaration.reports or _default(gold)).items():
        try:
            made = design(f"{label(project).title()} {label(name).lower()}", report, gold, terms)
        except UnfitError as error:
            declaration.refuse(name, error.faults)
            continue
        files = project_files(name, made, parameters(connection, report.detail_days))
        pages = tuple(page.title for page in made.pages)
        measures = sum(len(table.measures) for table in made.tables)
        generated.append(Generated(name, files, pages, measures, made.notes))
    if declaration.document.problems:
        raise ConfigError(declaration.document.problems)
    return generated


def _default(gold: Mapping[str, GoldTable]) -> dict[str, Report]:
    names = sorted(name for name, table in gold.items() if table.model.sums and table.day)
    if not names:
        raise UsageError(
            "Power BI reads summaries, and Gold has none by day. Write a model whose `meta.sums` "
            "groups a fact by a date, and `weir run` it."
        )
    return {"summaries": Report(summaries=tuple(names))}
