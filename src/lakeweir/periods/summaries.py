"""Choose the column that dates a summary, if its groups cannot span months.

A group that does, such as a quarter, would be filed under its first month, and would change that
month with each ordinary row of the next. The data of one close cannot rule that out, and neither
can a name or an expression. So each of the three may refuse a column.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from lakeweir.periods.period import Period
from lakeweir.periods.tables import Dating
from lakeweir.periods.tracing import day_sql, is_time
from lakeweir.project.meta import Model, Sum, names_in, reads_beyond_its_row
from lakeweir.reconcile.gold import Gold

_LONGER = re.compile(r"(?<![a-z])(week|quarter|year|qtr|wk|fy)(ly|s)?(?![a-z])")
_TEXT = ("string", "varchar")
_A_YEAR = tuple(Period("2026-01").until("2026-12"))


@dataclass(frozen=True)
class Summary:
    model: Model
    gold: Gold
    dating_of: Callable[[str], Dating | None]

    def choose_date(self) -> str | None:
        """Judge its `by` columns, with queries. Only a close does, and runs keep to its choice."""
        shifts = {column: self._shifted_groups(column) for column in self._candidates}
        fit = [column for column, shifted in shifts.items() if shifted is not None]
        if self.model.days and self.model.days.column in fit:
            return self.model.days.column
        return fit[0] if len(fit) == 1 else next((c for c in fit if not shifts[c]), None)

    def date_after(self, chosen: str) -> str | None:
        """Return the column that a close chose, or its only date if that column is gone."""
        if chosen in self._types:
            return chosen
        dates = [column for column in self._candidates if is_time(self._types[column])]
        return dates[0] if len(dates) == 1 else None

    @property
    def _types(self) -> dict[str, str]:
        return dict(self.gold.queries.tables[self.model.table])

    @property
    def _candidates(self) -> list[str]:
        grouped = {column for each in self.model.sums for column in each.by}
        grouped |= {self.model.days.column} if self.model.days else set()
        kinds = ((column, kind) for column, kind in self._types.items() if column in grouped)
        return [column for column, kind in kinds if is_time(kind) or kind.startswith(_TEXT)]

    def _shifted_groups(self, column: str) -> int | None:
        """Count the groups that it puts in another month than their rows. None if it is unfit."""
        found = [self._judge(column, each) for each in self.model.sums if column in each.by]
        return None if None in found else sum(filter(None, found))

    def _judge(self, column: str, declared: Sum) -> int | None:
        queries, source = self.gold.queries, self.model.upstream[declared.table]
        label, kind, dating = declared.by[column], self._types[column], self.dating_of(source)
        read = {c: k for c, k in queries.tables.get(source, {}).items() if c in names_in(label)}
        names = [column, *read]
        if any(_LONGER.search(name) and "month" not in name for name in names):
            return None
        is_computed = read and all(map(is_time, read.values())) and names_in(label) != read.keys()
        zone = dating and dating.zone
        if is_computed and self._joins_months(source, label, read, zone or "UTC"):
            return None
        if self.model.days and column == self.model.days.column:
            return 0  # It is declared to be a day, though maybe of another event, such as settling.
        sums_a_summary = source in self.gold.models and self.gold.models[source].sums
        if not read or (sums_a_summary and not dating):
            return None
        day = dating.time if dating else day_sql(f"({label})", kind)
        if zone:
            day = f"cast({queries.sql.from_utc(day, queries.sql.literal(zone))} as date)"
        (groups,) = queries.run(
            "groups_by_month",
            table=source,
            join=dating.join if dating else "",
            where=declared.where,
            label=label,
            label_day=day_sql("_label", kind),
            day=day,
            is_month=queries.sql.matches("cast(_label as string)", "[0-9]{4}-[0-9]{2}(-[0-9]{2})?"),
        )
        says_month = any("month" in name for name in names)
        if is_time(kind):
            # A column that the fact made may hold a quarter, of which only one month has come.
            is_unfit = groups["of_many_days"] and not (is_computed or says_month)
        else:
            is_unfit = groups["no_months"] or groups["shifted"] or not (groups["n"] or says_month)
        return None if is_unfit or groups["of_many_months"] else int(groups["shifted"])

    def _joins_months(self, source: str, label: str, read: dict[str, str], zone: str) -> bool:
        """Whether an expression gives one value to the end of any month and the next's start."""
        if reads_beyond_its_row(label):
            return True
        edges = [
            (month, day, f"{time:%Y-%m-%d %H:%M:%S}")
            for month in _A_YEAR
            for day, time in (
                (month.first_day - timedelta(days=1), month.start(zone) - timedelta(seconds=1)),
                (month.first_day, month.start(zone)),
            )
        ]
        given = {"table": source, "label": label, "columns": read, "edges": edges}
        return bool(self.gold.queries.run("months_joined", **given))
