"""The balances between which a table's records stand, for holding it against the next."""

from collections.abc import Mapping, Sequence

from lakeweir.ingest.holds.statements import Statement
from lakeweir.ingest.readers.summaries.verdicts import Verdict
from lakeweir.ingest.readers.table.labels import Role, is_bare_total
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.ingest.readers.table.patterns import LinePattern


def statement_of(verdicts: Mapping[Line, Verdict]) -> tuple[Statement, ...]:
    """At most one. Sizes only, since a table may show an overdraft by its column or a letter."""
    balances = {
        line: abs(line.values[-1] if line.balance is None else line.balance)
        for line, (role, _) in verdicts.items()
        if role and role.is_balance and (line.values or line.balance is not None)
    }
    if len(balances) < 2 or any(cause for _, cause in verdicts.values()):
        return ()
    named = [[n for n in balances if n.role is role] for role in (Role.OPENING, Role.CLOSING)]
    is_ordered = all(len(lines) == 1 for lines in named)
    if not is_ordered and len(balances) > 2:
        return ()  # They may be of several accounts.
    first, last = (lines[0] for lines in named) if is_ordered else balances
    ends = {"opening": balances[first], "closing": balances[last], "is_ordered": is_ordered}
    return (Statement(row=first.row, currency=first.currency or None, **ends),)


def checked_figures(
    verdicts: Mapping[Line, Verdict], skips: Sequence[LinePattern]
) -> tuple[str, ...]:
    """A line that `file.skip_rows` names, such as `Total this year`, may have gone unchecked."""
    has_total = any(
        role in (Role.TOTAL, Role.COUNT)
        and line.values
        and (is_bare_total(line.label) or not line.is_named_by(skips))
        for line, (role, _) in verdicts.items()
    )
    return ("balances",) * len(statement_of(verdicts)) + ("totals",) * has_total
