"""The report's account of where every delivered row and amount went."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.layers import is_about_quarantine
from lakeweir.reconcile.results import TERMS, Result, Rung, Verdict, worst

_MOST_AMOUNTS = 200


@dataclass(frozen=True)
class Account:
    entity: str
    measure: str
    currency: str | None
    status: Verdict
    delivered: Decimal | None
    terms: Mapping[str, Decimal]
    """The total for each disposition, such as `current`. Empty if the rows were not counted."""

    @property
    def unaccounted(self) -> Decimal | None:
        if self.delivered is None:
            return None
        return exact_sum([self.delivered, *(term.copy_negate() for term in self.terms.values())])


@dataclass(frozen=True)
class Accounting:
    rows: tuple[Account, ...]
    total: Account
    money: Bounded[Account]

    @property
    def is_counted(self) -> bool:
        return bool(self.rows) and all(row.status != Verdict.NOT_CHECKED for row in self.rows)

    @property
    def set_aside(self) -> list[str]:
        """The dispositions other than `current` that at least one row has."""
        return [term for term in TERMS[1:] if self.total.terms[term]]


def accounting_of(ladder: Sequence[Result]) -> Accounting:
    results = [r for r in ladder if r.rung == Rung.BRONZE_TO_SILVER and not is_about_quarantine(r)]
    shown = (r for r in results if not (r.is_checksum or r.check_name.endswith(".keys")))
    accounts = list(map(_account, shown))
    rows = tuple(account for account in accounts if account.measure == "rows")
    total = Account(
        "All",
        "rows",
        None,
        worst(result.status for result in results),
        exact_sum(account.delivered or 0 for account in rows),
        {term: exact_sum(account.terms.get(term, 0) for account in rows) for term in TERMS},
    )
    return Accounting(rows, total, first(_MOST_AMOUNTS, (a for a in accounts if a not in rows)))


def _account(result: Result) -> Account:
    entity, _, measure = result.check_name.partition(".")
    figures = result.currency, result.status, result.expected, result.terms
    return Account(entity, measure or "rows", *figures)
