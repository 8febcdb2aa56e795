"""The tables and parameters that every project has, beside those from Gold."""

from collections.abc import Sequence
from dataclasses import dataclass

from lakeweir.outputs.powerbi.gold import GoldTable
from lakeweir.outputs.powerbi.model import FIGURES, FIXED_PLACES, Column, Kind, Measure, Table
from lakeweir.outputs.powerbi.quoting import m_text, render
from lakeweir.project.powerbi import PLACEHOLDER

CALENDAR, CURRENCY = "Calendar", "Currency"
CHECKS, TOTALS, EXPORT_STATE = "Checks", "Exported totals", "Export standing"
FUNCTIONS = ("ExportFile", "Reconciliation", "GoldTable", "GoldValues", "Days", "Window")
DATE = Column(CALENDAR, "Date", Kind.DATE, is_key=True)
MONTH = Column(CALENDAR, "Month", Kind.TEXT)
HAS_DETAIL = Column(CALENDAR, "Has detail", Kind.BOOLEAN, description="Its facts are loaded.")
CODE = Column(CURRENCY, "Currency", Kind.TEXT)


@dataclass(frozen=True)
class Connection:
    """Where Power BI reads Gold: an export or Databricks. A local path is left for the user."""

    export: str | None = None
    host: str | None = None
    http_path: str | None = None
    catalog: str | None = None


@dataclass(frozen=True)
class Parameter:
    name: str
    value: str
    """The parameter's value, as an M literal."""
    type: str
    description: str
    is_required: bool = False
    choices: tuple[str, ...] = ()


def parameters(connection: Connection, detail_days: int) -> tuple[Parameter, ...]:
    def text(name: str, value: str | None, description: str) -> Parameter:
        return Parameter(name, m_text(value) if value else "null", "Text", description)

    sources = ("Parquet", "Databricks")
    source = m_text(sources[bool(connection.host)])
    return (
        Parameter("DataSource", source, "Text", "Where Gold is read from.", True, sources),
        text("ExportFolder", connection.export, "The export: a folder, or a container's address."),
        text("DatabricksHost", connection.host, "The workspace's host name."),
        text("DatabricksPath", connection.http_path, "The SQL warehouse's HTTP path."),
        text("DatabricksCatalog", connection.catalog, "The catalog that holds Gold."),
        Parameter("DetailDays", str(detail_days), "Number", "Days of facts to load.", True),
        Parameter("DetailLastDay", "null", "Date", "The last of them; if empty, the latest."),
    )


# Power Query has one set of names for tables, functions and parameters. Power BI keeps Measures.
OWN_NAMES = (
    *(CALENDAR, CURRENCY, FIGURES, CHECKS, TOTALS, EXPORT_STATE, "Measures", *FUNCTIONS),
    *(parameter.name for parameter in parameters(Connection(), 1)),
)


def calendar() -> Table:
    year, week = Column(CALENDAR, "Year", Kind.INTEGER), Column(CALENDAR, "Week", Kind.DATE)
    meaning = "Every day from the summaries' first to their last. Weeks start on Monday."
    return Table(CALENDAR, render("calendar.m"), (DATE, year, MONTH, week, HAS_DETAIL), meaning)


def currencies(summaries: Sequence[GoldTable]) -> Table:
    query = render("currency.m", summaries=[each for each in summaries if each.currency])
    return Table(CURRENCY, query, (CODE,), "Money is blank until one currency is chosen.")


def figures(measures: Sequence[Measure]) -> Table:
    """Return the table of measures. With its one column hidden, Power BI lists it first."""
    nothing = Column(FIGURES, PLACEHOLDER, Kind.TEXT, is_hidden=True)
    return Table(FIGURES, render("figures.m"), (nothing,), measures=tuple(measures))


def checks(names: Sequence[tuple[str, str, str | None]]) -> Table:
    """Return the Checks table. Each of `names` is (summary, figure, why it is not compared)."""
    columns = (
        Column(CHECKS, "Number", Kind.INTEGER, is_hidden=True),
        *(Column(CHECKS, name, Kind.TEXT) for name in ("Summary", "Figure")),
        Column(CHECKS, "Obstacle", Kind.TEXT, is_hidden=True),
    )
    return Table(CHECKS, render("checks.m", checks=names), columns, "What the summaries add up.")


def totals(tables: Sequence[str], loaded: Sequence[tuple[str, str | None]]) -> Table:
    """Return the table of exported totals. `loaded` lists (table, column) pairs to recompute."""
    columns = (
        *(Column(TOTALS, name, Kind.TEXT) for name in ("Table", "Figure", "Currency")),
        Column(TOTALS, "Total", Kind.FIXED, places=FIXED_PLACES, is_hidden=True),
        Column(TOTALS, "Number", Kind.INTEGER, is_hidden=True),
    )
    query = render("totals.m", tables=tables, loaded=loaded)
    return Table(TOTALS, query, columns, "The totals of reconciliation.json.")


def export_state() -> Table:
    columns = tuple(Column(EXPORT_STATE, name, Kind.TEXT) for name in ("Subject", "Standing"))
    return Table(
        EXPORT_STATE, render("export_state.m"), columns, "The ladder when Gold was exported."
    )
