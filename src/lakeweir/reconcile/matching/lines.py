"""Fetches the lines behind open breaks, with their file, row and descriptive columns."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lakeweir.core.dialect import BETWEEN_MATCHES
from lakeweir.core.ports import Row, Store, Warehouse
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching.applied import read_applied
from lakeweir.reconcile.matching.breaks import Break, Line
from lakeweir.reconcile.matching.decisions import matched_keys
from lakeweir.reconcile.matching.items import decided_table
from lakeweir.reconcile.matching.sides import SideSql, comparable, sides_of
from lakeweir.reconcile.queries import Queries, grouped
from lakeweir.reconcile.totals import Totals

_MOST_LINES = 20
"""Of one item, on each side. A day's total may have thousands."""
_TEXT = ("varchar", "string")


def with_lines(
    breaks: Sequence[Break],
    project: Project,
    lake: Store,
    warehouse: Warehouse,
    models: Sequence[Model],
    *,
    is_all: bool = True,
) -> list[Break]:
    """Return the breaks with their `lines`. This reads each side of their checks once.

    Unless the breaks are all that are open, `is_all=False` avoids fetching the others' lines.
    """
    gold = Gold({model.table: model for model in models}, project.entities, Queries(warehouse))
    calendar, totals = Calendar.of(project.settings), Totals(gold.queries)
    decisions = grouped((each.decision for each in read_applied(lake)), lambda each: each.check)
    found: dict[tuple[str, str, str | None, str | None], list[Line]] = defaultdict(list)
    for name in {each.check_name for each in breaks} & project.business_checks.keys():
        check = project.business_checks[name]
        renamed = matched_keys(decisions.get(name, []), check)
        goes_by = {(each.counterparty, each.key): each.goes_by for each in renamed}
        keys = [] if is_all else [each.item_key for each in breaks if each.check_name == name]
        for side in comparable(sides_of(check, gold), calendar, gold, totals):
            for key, row, line in _lines(name, side, gold, keys):
                party = check.party(row["counterparty"])
                found[name, goes_by.get((party, key), key), row["currency"], party].append(line)

    def lines_of(item: Break) -> tuple[Line, ...]:
        check = project.business_checks.get(item.check_name)
        party = check.party(item.counterparty) if check else None
        return tuple(found[item.check_name, item.item_key, item.currency, party])

    return [replace(each, lines=lines_of(each)) for each in breaks]


def _lines(
    check: str, side: SideSql, gold: Gold, keys: Sequence[str]
) -> Iterator[tuple[str, Row, Line]]:
    """Yield each line once for every key that it names."""
    tables, alike = gold.queries.tables, Counter[str]()
    texts = (n for n, kind in tables[side.table].items() if kind in _TEXT and n[0] != "_")
    columns = list(dict.fromkeys((*side.show, *texts)))
    decided = decided_table(check) if decided_table(check) in tables else None
    context = {"side": side, "columns": columns, "decided": decided, "most": _MOST_LINES}
    for row in gold.queries.run("break_lines", check=check, keys=keys, **context):
        values = {name: row[f"text_{at}"] for at, name in enumerate(columns) if row[f"text_{at}"]}
        line = Line(
            is_ours=side.is_ours,
            table=side.table,
            day=row["business_day"],
            amount=row["amount"],
            place=row["place"],
            shown={name: values[name] for name in side.show if name in values},
            texts=values,
        )
        if row["is_keyless"]:  # Numbered as keyless.sql numbers them.
            alike[name := row["item_key"]] += 1
            yield (name if alike[name] == 1 else f"{name} ({alike[name]})"), row, line
        else:
            named = (row["named_keys"] or row["item_key"]).split(BETWEEN_MATCHES)
            yield from ((key, row, line) for key in dict.fromkeys(named))
