"""How a table is cut into periods, and how its figures lead back to delivered rows.

A close stores these descriptions, so its rows can be read after the rules and models have changed.
"""

from datetime import datetime

from pydantic import Field

from lakeweir.core.dialect import Dialect
from lakeweir.core.records import Value
from lakeweir.periods.period import Period

ROWS = "rows"
"""The name of the figure that counts a table's rows."""
IN_PERIOD = "_in_period"
"""A column that a close adds. It is false for a row that is kept only for a summary's sake."""


class Dating(Value):
    """What puts a row in a period."""

    by: str
    """The date's name, for people."""
    time: str
    """SQL for a date, or for a time in UTC if `zone` is set."""
    zone: str | None = None
    until: str | None = None
    """SQL for when a snapshot's version ended. It is in each period at whose end it held."""
    join: str = ""
    """The join that `time` needs, if the date is another table's."""
    where: str | None = None

    def within(self, period: Period) -> str:
        if self.zone is None:
            start, end = f"date '{period.first_day}'", f"date '{period.last_day}'"
            inside = f"{self.time} >= {start} and {self.time} <= {end}"
        elif self.until:
            end = _time(period.end(self.zone))
            inside = f"{self.time} < {end} and not coalesce({self.until} < {end}, false)"
        else:
            start, end = _time(period.start(self.zone)), _time(period.end(self.zone))
            inside = f"{self.time} >= {start} and {self.time} < {end}"
        return f"(({self.where}) and {inside})" if self.where else f"({inside})"


class Origin(Value):
    """The entity whose delivered rows a table's rows come from."""

    entity: str
    key: tuple[str, ...]
    columns: tuple[str, ...]
    version: str | None
    is_snapshot: bool
    may_overlap: bool
    dating: Dating | None
    """How its rows are dated, in Silver and in `set_aside` alike."""
    parents: tuple["Parent", ...] = ()
    """Those that date its rows, or without which they are quarantined."""


class Parent(Value):
    columns: tuple[str, ...]
    """The child's columns that hold the parent's key."""
    origin: Origin
    """It has a dating only if that is the child's too."""


class Rates(Value):
    """The exchange rates that a fact converts by."""

    table: str
    quote: str
    """SQL over that table for a rate's name, such as `USD 2026-01-05`."""


class Step(Value):
    """One `select` on the way from a table's rows to the lines of a figure."""

    table: str
    columns: dict[str, str]
    where: str | None = None


class PeriodTable(Value):
    table: str
    columns: tuple[str, ...]
    dating: Dating | None = None
    """None for a table that has no period, such as a dimension. A close keeps all of it."""
    amounts: dict[str, str] = Field(default_factory=dict)
    """The columns that it reports, each with SQL for its currency."""
    converted: tuple[str, ...] = ()
    """Those amounts that depend on an exchange rate."""
    rates: Rates | None = None
    slice: str | None = None
    origin: Origin | None = None
    lineage: dict[str, str] = Field(default_factory=dict)
    """The lineage that its rows lack, as SQL over `lineage_join`."""
    lineage_join: str = ""
    also_kept: tuple[Dating, ...] = ()
    """Its summaries' datings. They may put a row in another period than the table itself does."""
    traces: tuple[tuple[Step, ...], ...] = ()
    """The ways to the lines that its figures add up: its own rows, or those of its `sums`."""
    rules: str = ""
    models: str = ""
    """Digests of the rules and of the models that it is built by."""

    def rows(self, period: Period, sql: Dialect) -> str:
        """Return the query for the rows that a close of this period keeps."""
        dating, name = self.dating, sql.quote(self.table.partition(".")[2])
        within = dating.within(period) if dating else "true"
        wanted = [within, *(each.within(period) for each in self.also_kept)]
        added = self.lineage | {IN_PERIOD: f"coalesce({within}, false)"}
        return (
            f"select {name}.*, {', '.join(f'{value} as {key}' for key, value in added.items())} "
            f"from {sql.table(self.table)} as {name} {dating.join if dating else ''} "
            f"{self.lineage_join} where {' or '.join(dict.fromkeys(wanted))}"
        )


def _time(moment: datetime) -> str:
    return f"timestamp '{moment:%Y-%m-%d %H:%M:%S}'"
