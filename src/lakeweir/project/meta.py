"""What a dbt model declares in its `meta`: its grain, its gates, and what it must agree with."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from lakeweir.core.records import Value
from lakeweir.project.parsing.schema import Declared, OneOrMore, Shorthand, either
from lakeweir.project.rules.entities import PeriodDate
from lakeweir.project.settings.reporting_currency import ReportingCurrency

EXCHANGE_RATE = "exchange_rate"
"""The column in which a fact that `converts` keeps the rate that it used."""

_BEYOND_A_ROW = re.compile(
    r"(?i)\b(select|current_(date|timestamp))\b|\b(now|today) *\(|\(\s*from\b"
)


def names_in(sql: str) -> set[str]:
    """Return the lower-cased words of a SQL expression, ignoring string literals."""
    return set(re.findall(r"\w+", re.sub("'[^']*'", "", sql.lower())))


def reads_beyond_its_row(*expressions: str | None) -> bool:
    """Whether SQL has a subquery or reads the clock, so its result can change for the same row."""
    return any(_BEYOND_A_ROW.search(sql) for sql in expressions if sql)


def _same_names(value: object) -> object:
    names = [value] if isinstance(value, str) else value
    return {name: name for name in names} if isinstance(names, list) else value


# This model's column, and the SQL over the other table that it must equal.
# A name, or a list of them, stands for columns that are called the same in both.
Pairs = Annotated[dict[str, str], BeforeValidator(_same_names)]


class Mirror(Declared):
    """A model's `meta.mirrors`: it is a fact that holds each row of a Silver table once."""

    table: str
    key: Annotated[Pairs, Field(min_length=1)]
    amounts: Pairs = Field(default_factory=dict)
    currency: Pairs = Field(default_factory=dict)
    where: str | None = None


class Sum(Declared):
    """A model's `meta.sums`: it is a summary whose groups add up the rows of a fact."""

    table: str
    by: Pairs = Field(default_factory=dict)
    rows: str | None = None
    amounts: Pairs = Field(default_factory=dict)
    currency: Pairs = Field(default_factory=dict)
    where: str | None = None

    @model_validator(mode="after")
    def _compares_something(self) -> Self:
        if not (self.rows or self.amounts):
            raise ValueError("give `rows`, `amounts` or both, or nothing would be compared")
        return self


class Days(Declared):
    """A model's `meta.days`, which lets a run rebuild only the business days that changed."""

    column: str
    follows: dict[str, OneOrMore[str]] = Field(default_factory=dict)
    """The dates and timestamps of each entity that decide a row's day; `as_of` for a snapshot."""


class RateFor(Declared):
    """A model's `meta.rate_for`: its own columns that choose a row's exchange rate."""

    day: str
    currency: str = "currency"


class Reference(Declared):
    table: str
    columns: Annotated[Pairs, Field(min_length=1)]


class Gate(Declared):
    name: str
    severity: Literal["warn", "error"] = "error"
    expect: str | None = None
    references: Reference | None = None

    _one_of_both = either("expect", "references", "give either `expect` or `references`")


class GateResult(Value):
    model: str
    name: str
    severity: Literal["warn", "error"]
    failing: int
    detail: str = ""
    node: str | None = None
    """The node that checks it: the model itself, or a test."""
    remedy: str | None = None
    confirm_code: str | None = None

    @property
    def blocks(self) -> bool:
        return self.severity == "error" and self.failing > 0


class Meta(Declared):
    # Teams keep their own keys in `meta` too.
    model_config = ConfigDict(extra="ignore")

    grain: OneOrMore[str] = ()
    table_reason: str | None = None
    gates: tuple[Gate, ...] = ()
    days: Days | None = None
    mirrors: Mirror | None = None
    sums: OneOrMore[Sum] = ()
    not_money: OneOrMore[str] = ()
    converts: dict[str, str] = Field(default_factory=dict)
    rate_for: Annotated[RateFor, Shorthand("day")] | None = None
    period: PeriodDate | None = None

    @model_validator(mode="after")
    def _one_comparison(self) -> Self:
        if self.mirrors and self.sums:
            raise ValueError("a model either `mirrors` a table or `sums` one")
        return self


class Leak(Value):
    """SQL that can falsify a total: `a + b` with one side null, or a sum across currencies."""

    model: str
    sql: str
    query: str
    """A query that counts the rows where that happens, as `faults`."""
    mixes: bool = False
    """It adds amounts of different currencies together."""


class Addition(Value):
    """A `sum` in a model's SQL, with the `Leak`s that may affect its input."""

    doubt: str
    """A query whose `faults`, such as skipped nulls, are a reason to run the leaks' queries."""
    leaks: tuple[Leak, ...]


class Model(Value):
    """A user's dbt model, with the declarations that the ladder and the export need."""

    name: str
    table: str
    grain: tuple[str, ...] = ()
    days: Days | None = None
    mirrors: Mirror | None = None
    sums: tuple[Sum, ...] = ()
    not_money: tuple[str, ...] = ()
    converts: dict[str, str] = Field(default_factory=dict)
    """Each column in the reporting currency, and the model's own amount that it converts."""
    rate_for: RateFor | None = None
    reporting_currency: ReportingCurrency | None = None
    """The project's setting, if the model `converts`."""
    period: PeriodDate | None = None
    version: str = ""
    """A digest of its definition, and of those of the models that it is built from."""
    entities: tuple[str, ...] = ()
    """The entities that it is built from."""
    upstream: dict[str, str] = Field(default_factory=dict)
    """The tables that `mirrors` or `sums` name, as `schema.table`."""
    additions: tuple[Addition, ...] = ()

    @property
    def declared(self) -> tuple[Mirror | Sum, ...]:
        return (self.mirrors,) if self.mirrors else self.sums

    @property
    def amounts(self) -> list[str]:
        compared = (name for each in self.declared for name in each.amounts)
        return list(dict.fromkeys((*compared, *self.converts)))

    @property
    def is_compared_by_row(self) -> bool:
        """Whether its `mirrors` or `sums` use only source rows, with no subquery or clock."""
        for each in self.declared:
            keys = each.key if isinstance(each, Mirror) else each.by
            sql = (*keys.values(), *each.amounts.values(), *each.currency.values())
            if reads_beyond_its_row(each.where, *sql):
                return False
        return True

    @property
    def compared_with(self) -> str | None:
        return next(iter(self.upstream.values()), None)
