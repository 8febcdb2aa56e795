"""The draft of an entity's rules. Each choice carries its reason, which becomes its comment."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from lakeweir.core.errors import UsageError, suggest
from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.sample import Values
from lakeweir.project.rules.entities import NUMBERS, Type
from lakeweir.project.rules.headers import binding, normalise
from lakeweir.project.values.shapes import number


@dataclass(frozen=True)
class Reason:
    text: str
    is_guess: bool = False


def guess(text: str) -> Reason:
    return Reason(text, is_guess=True)


def folded(text: str) -> str:
    """Return text in lower case and without accents."""
    apart = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", apart))


@dataclass(frozen=True)
class Choice:
    value: object
    reason: Reason | None = None


@dataclass(eq=False)
class DraftColumn:
    name: str
    values: Values
    type: Type = "text"
    options: dict[str, object] = field(default_factory=dict)
    reasons: list[Reason] = field(default_factory=list)
    currency: Choice | None = None
    written: str = ""
    """Its header exactly as the file has it, including symbols such as `£`."""
    is_unnamed: bool = False
    is_balance: bool = False
    is_unread_money: bool = False
    _read: tuple[Values, str, list[Decimal | None]] | None = None

    @cached_property
    def label(self) -> str:
        """Its header as words: `UnitPrice` is `unit_price`, and `Débit` is `debit`."""
        return folded(normalise(re.sub("(?<=[a-z])(?=[A-Z])", " ", self.written)) or self.name)

    def label_has(self, *words: re.Pattern[str]) -> bool:
        """Whether its label matches any of these `vocabulary` patterns."""
        return any(pattern.search(self.label) for pattern in words)

    @property
    def is_number(self) -> bool:
        return self.type in NUMBERS

    def numbers(self, mark: str) -> list[Decimal | None]:
        if not self._read or self._read[0] is not self.values or self._read[1] != mark:
            read = {value: number(value or "", mark) for value in set(self.values)}
            self._read = self.values, mark, [read[value] for value in self.values]
        return self._read[2]

    @property
    def header(self) -> str:
        return str(self.options.get("from", self.name))

    @property
    def scale(self) -> int:
        return int(str(self.options.get("scale", 2)))

    @property
    def filled(self) -> list[str]:
        return [value for value in self.values if value is not None]

    @property
    def is_complete(self) -> bool:
        return None not in self.values


@dataclass
class Draft:
    columns: list[DraftColumn] = field(default_factory=list)
    options: dict[str, Choice] = field(default_factory=dict)
    """The entity's own options, such as `key`."""
    file: dict[str, Choice] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)
    """Suggestions that the sample cannot confirm, written as comments in the rules."""
    amount: DraftColumn | None = None
    """The one signed amount of each row, where the rows are about money."""
    is_money_given: bool = False
    needed: list[DraftColumn] = field(default_factory=list)
    """The columns without which a row has no amount."""

    @property
    def decimal_mark(self) -> str:
        return str(self.file.get("decimal_mark", Choice(".")).value)

    @property
    def is_in_english(self) -> bool:
        """Whether the headers are English, so an unknown word is not just a translation."""
        return any(vocabulary.ENGLISH.search(column.label) for column in self.columns)

    @property
    def is_dated_and_foreign(self) -> bool:
        """Whether it has dates and non-English headers, and so may be a foreign bank statement."""
        return bool(self.of_type("date", "timestamp")) and not self.is_in_english

    def of_type(self, *types: Type) -> list[DraftColumn]:
        return [column for column in self.columns if column.type in types]

    def named(self, words: re.Pattern[str], *types: Type) -> list[DraftColumn]:
        return [column for column in self.of_type(*types) if words.search(column.label)]

    def column(self, flag: str, header: str) -> DraftColumn:
        if found := [c for c in self.columns if binding(c.name) == binding(header)]:
            return found[0]
        hint = suggest(header, (column.name for column in self.columns))
        raise UsageError(f"{flag}: the file has no column {header!r}; {hint}")

    def beside(self, column: DraftColumn) -> list[DraftColumn]:
        """Return the column after this one, and the one before."""
        at = self.columns.index(column)
        return [*self.columns[at + 1 : at + 2], *self.columns[max(0, at - 1) : at]]

    def keep(self, rows: Sequence[int]) -> None:
        for column in self.columns:
            column.values = [column.values[row] for row in rows]

    def free_name(self, wanted: str) -> str:
        taken = {column.name for column in self.columns}
        names = (wanted, *(f"{wanted}_{number}" for number in range(2, len(taken) + 2)))
        return next(name for name in names if name not in taken)
