"""`rules/*.yml`: what a source delivers, and what makes a row of it good."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import chain
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from lakeweir.project.parsing.schema import AnyCase, Day, Declared, OneOrMore, Shorthand, either
from lakeweir.project.pulls.kinds import Pull
from lakeweir.project.rules.business import BusinessCheck, Coverage
from lakeweir.project.rules.file_options import FileOptions
from lakeweir.project.rules.headers import bindings_of_header, normalise
from lakeweir.project.rules.retention import Retention
from lakeweir.project.rules.without_manifest import Switch, WithoutManifest

Type = Literal["text", "integer", "decimal", "money", "boolean", "date", "timestamp"]
NUMBERS: tuple[Type, ...] = ("integer", "decimal", "money")
TIMES: tuple[Type, ...] = ("date", "timestamp")
AS_OF = "_as_of"
"""The special `version` that orders a key's rows by their delivery's as-of time."""
_BIRTH = re.compile("birth|(^|_)(born|dob)($|_)|geburt|geboorte|naissance|nacimiento|nascita")
"""Matches the name of a date of birth, which says nothing of when a row was booked."""


def _table_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        raise ValueError(f"{name!r} must be lower-case words joined by _, such as card_payment")
    return name


def _column_name(name: str) -> str:
    if not name or name != name.lower() or name.casefold() != normalise(name):
        raise ValueError(
            f"write {name!r} as {normalise(name) or 'lower-case words'}: "
            "headers bind whatever their case, spaces and punctuation"
        )
    return name


Name = Annotated[str, AfterValidator(_table_name)]
ColumnName = Annotated[str, AfterValidator(_column_name)]
PeriodDate = Annotated[str, BeforeValidator(lambda v: "" if str(v).lower() == "false" else v)]
"""The column that puts a row in a period. `false`, for no period, becomes the empty text."""


class Currency(Declared):
    column: str | None = None
    code: Annotated[str, Field(pattern="^[A-Za-z]{3}$"), AfterValidator(str.upper)] | None = None

    _one_of_both = either("column", "code", "give either {column: NAME} or {code: GBP}")


class Column(Declared):
    type: AnyCase[Type]
    scale: Annotated[int, Field(ge=0, le=12)] = 2
    required: bool = False
    allowed: OneOrMore[str] = ()
    min: str | None = None
    max: str | None = None
    pattern: str | None = None
    headers: OneOrMore[str] = Field(default=(), alias="from")
    join: OneOrMore[str] = ()
    """Headers that are read as one value, with a space between them: a date, a time, a zone."""
    default: Annotated[str, Field(min_length=1)] | None = None
    """The text of a row whose cell is empty, or whose file has no such column."""
    compute: str | None = None
    epoch: AnyCase[Literal["s", "ms", "us"]] | None = None
    """A timestamp that is given as seconds, milliseconds or microseconds since 1970."""
    minor_units: bool = False
    """Money that is given in pence, cents or the like, by its currency's ISO 4217 exponent."""
    signs: dict[Annotated[str, Field(pattern="^[A-Za-z]{1,6}$")], Literal["+", "-"]] = Field(
        default_factory=dict
    )
    """Words beside an amount that stand for its sign, such as CR and DR."""
    currency: Currency | None = None
    """Its own currency, in place of the entity's."""
    control: bool = False
    """Money that only checks other money, as an invoice's total does its lines."""

    @property
    def decimals(self) -> int:
        return 0 if self.type == "integer" else self.scale

    @property
    def precision(self) -> int:
        """The total digits of its SQL decimal: at least 18, and 15 or more before the point."""
        return max(18, self.decimals + 15)


class Parent(Declared):
    entity: str
    columns: OneOrMore[str]
    missing: AnyCase[Literal["quarantine", "keep"]] = "quarantine"


class Check(Declared):
    name: Name
    expect: str
    severity: AnyCase[Literal["quarantine", "warn", "error"]] = "quarantine"


class Expected(Declared):
    every: AnyCase[Literal["day", "business_day"]]
    grace_hours: Annotated[int, Field(ge=0, le=24 * 366)] = 0
    since: Day | None = None
    until: date | None = None
    senders: OneOrMore[Annotated[str, Field(min_length=1)]] = ()
    """A pattern of delivery ids, such as `retail-*`, for each sender that owes every day."""


class Balance(Declared):
    """A running balance: each line's is the one before it, plus the line's amount."""

    column: str
    amount: str
    per: OneOrMore[str] = ()
    """The columns that tell one account from another."""
    order_by: Annotated[OneOrMore[str], Field(max_length=1)] | None = None
    """The column that lines are booked by, or `[]`. By default, whichever date the balance fits."""


class Entity(Declared):
    kind: AnyCase[Literal["events", "snapshot", "lines"]] = "events"
    key: OneOrMore[str] = ()
    version: str | None = None
    files_overlap: bool | None = None
    deleted_when: str | None = None
    where: str | None = None
    currency: Currency | None = None
    file: FileOptions = FileOptions()
    columns: Annotated[dict[ColumnName, Annotated[Column, Shorthand("type")]], Field(min_length=1)]
    period: PeriodDate | None = None
    """The date that puts a row in a period, or false if its rows are in none."""
    retention: Annotated[Retention, Shorthand("after")] | None = None
    """When its personal columns are erased. By default, never."""
    balance: Balance | None = None
    expected: Expected | None = None
    without_manifest: Annotated[WithoutManifest | None, Switch] = None
    """Each file in its landing folder is a delivery."""
    parents: tuple[Parent, ...] = ()
    checks: tuple[Check, ...] = ()
    max_quarantined_percent: Annotated[Decimal, Field(ge=0, le=100)] | None = None
    max_shrink_percent: Annotated[Decimal, Field(ge=0, le=100)] = Decimal(30)
    """How much shorter a snapshot or a correction may be than the delivery that it replaces."""
    allow_card_numbers: OneOrMore[str] = ()
    """The columns, or undeclared headers, that may have what look like full card numbers."""
    renamed_from: OneOrMore[Name] = ()
    """Its earlier names, whose deliveries and decisions are its own."""

    @property
    def types(self) -> dict[str, Type]:
        return {name: column.type for name, column in self.columns.items()}

    @property
    def may_overlap(self) -> bool:
        """True for a `lines` entity unless it sets `files_overlap: false`."""
        return self.kind == "lines" and self.files_overlap is not False

    @property
    def gate_types(self) -> dict[str, Type]:
        """The column types that a gate may use, including `_occurrence` if files overlap."""
        return self.types | ({"_occurrence": "integer"} if self.files_overlap else {})

    @cached_property
    def read_columns(self) -> dict[str, Column]:
        """The columns that come from a file, as opposed to `compute`."""
        return {name: column for name, column in self.columns.items() if column.compute is None}

    @cached_property
    def money_columns(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.type == "money"]

    @property
    def amount_columns(self) -> list[str]:
        """The money columns that can be summed: all except the running balance."""
        balance = self.balance.column if self.balance else None
        return [name for name in self.money_columns if name != balance]

    @property
    def currency_column(self) -> str | None:
        return self.currency.column if self.currency else None

    @property
    def currency_code(self) -> str | None:
        return self.currency.code if self.currency else None

    @cached_property
    def currency_columns(self) -> list[str]:
        """The columns that hold currency codes, for the entity or for a single amount."""
        currencies = (self.currency, *(column.currency for column in self.columns.values()))
        return list(dict.fromkeys(each.column for each in currencies if each and each.column))

    @property
    def dates(self) -> list[str]:
        """The columns that could put a row in a period. A `version` does only if no other can."""
        times = [n for n, kind in self.types.items() if kind in TIMES and not _BIRTH.search(n)]
        return [name for name in times if name != self.version] or times

    @property
    def has_period(self) -> bool:
        """Whether a close should report it: by default, if it has money."""
        return bool(self.amount_columns) if self.period is None else bool(self.period)

    @property
    def retained_since(self) -> str | None:
        """The date that `retention` counts from. Without one, it counts from a row's delivery."""
        period = self.period if self.period in self.columns else None
        is_booked = self.has_period and self.kind != "snapshot" and len(self.dates) == 1
        only = self.dates[0] if is_booked else None
        return (self.retention and self.retention.since) or period or only

    @property
    def needs_as_of(self) -> bool:
        return self.kind == "snapshot" or self.version == AS_OF

    @property
    def quarantine_limit(self) -> Decimal:
        """The percentage of a delivery's rows or money that may be quarantined. By default 1."""
        return Decimal(1) if self.max_quarantined_percent is None else self.max_quarantined_percent

    def currency_of(self, name: str) -> Currency | None:
        column = self.columns[name]
        return column.currency or self.currency if column.type == "money" else None

    def currency_column_of(self, name: str) -> str | None:
        return currency.column if (currency := self.currency_of(name)) else None

    def is_required(self, name: str) -> bool:
        return self.columns[name].required or name in self.key or name == self.version

    def bindings(self, name: str) -> list[str]:
        """Return the file headers that a column is read from, normalised as by `binding`."""
        parts = self.parts(name)
        return list(dict.fromkeys(chain.from_iterable(parts))) if parts[1:] else parts[0]

    def parts(self, name: str) -> list[list[str]]:
        """Return a column's `bindings` as one list per `join` header, or else as a single list."""
        return self._parts[name]

    @cached_property
    def _parts(self) -> dict[str, list[list[str]]]:
        # Cached, since each delivery asks for them a hundred times.
        declared = [h for each in self.columns.values() for h in (*each.headers, *each.join)]

        def bound(headers: Iterable[str]) -> list[str]:
            return list(dict.fromkeys(b for h in headers for b in bindings_of_header(h, declared)))

        return {
            name: [bound([header]) for header in column.join] or [bound(column.headers or [name])]
            for name, column in self.columns.items()
        }


class RulesFile(Declared):
    """A file in `rules/`. Entities are validated one by one, so that no fault hides another."""

    source: Name
    entities: dict[Name, object] = Field(default_factory=dict)
    business_checks: dict[Name, BusinessCheck] = Field(default_factory=dict)
    coverage: Coverage = Field(default_factory=dict)
    """By table, a name and a condition for lines that are rightly in no check, or in several."""
    pull: OneOrMore[Pull] = ()
