"""What DuckDB and Databricks spell differently.

Arguments are SQL, unless they are named as text or as a pattern. Patterns hold no backslash,
and replacements name their groups as `$1`.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Literal

Engine = Literal["duckdb", "databricks"]
Rewrite = tuple[str, str]
"""A pattern and its replacement."""

# Words that either engine refuses as a bare name, or reads as something else.
_RESERVED = frozenset(
    """all analyse analyze and anti any array as asc asof asymmetric at authorization between bigint
    binary both by case cast check collate collation column columns concurrently constraint create
    cross current_catalog current_date current_role current_schema current_time current_timestamp
    current_user default deferrable delete desc describe distinct do else end except exists false
    fetch filter for foreign freeze from full glob grant group having ilike in initially inner
    insert intersect interval into is isnull join lambda lateral leading left like limit localtime
    localtimestamp map minus natural not notnull null offset on only or order outer overlaps pivot
    pivot_longer pivot_wider placing positional primary qualify reduce references returning right
    row select semi session_user set show similar some struct summarize symmetric table tablesample
    then to trailing true union unique unpack unpivot update user using values variadic verbose
    when where window with""".split()  # noqa: SIM905
)


def is_plain(name: str) -> bool:
    """Whether a name needs no quotes on either engine."""
    return re.fullmatch("[a-z_][a-z0-9_]*", name) is not None and name not in _RESERVED


class Dialect(ABC):
    engine: Engine

    def name(self, name: str) -> str:
        return name if is_plain(name) else self.quote(name)

    def table(self, table: str) -> str:
        return ".".join(map(self.name, table.split(".", 1)))

    @abstractmethod
    def quote(self, name: str) -> str: ...

    @abstractmethod
    def literal(self, text: str) -> str: ...

    @abstractmethod
    def text(self, text: str) -> str:
        """Like `literal`, but on one line, so that the SQL around it can be indented."""

    @abstractmethod
    def hash(self, values: Sequence[str]) -> str:
        """Of 64 bits, in a type whose sum does not overflow."""

    @abstractmethod
    def lower(self, value: str) -> str:
        """Letter by letter."""

    @abstractmethod
    def matches(self, value: str, pattern: str) -> str:
        """Whether the whole value does."""

    def rewrite(self, value: str, rules: Sequence[Rewrite]) -> str:
        """Applies the rules in order, each to every match."""
        arguments = "".join(f",\n    {self._replacing(*rule)})" for rule in rules)
        return "regexp_replace(" * len(rules) + value + arguments

    @abstractmethod
    def _replacing(self, pattern: str, replacement: str) -> str: ...

    @abstractmethod
    def to_utc(self, local: str, zone: str) -> str: ...

    @abstractmethod
    def from_utc(self, utc: str, zone: str) -> str: ...

    @abstractmethod
    def add_minutes(self, time: str, minutes: int | str) -> str: ...

    @abstractmethod
    def days_between(self, earlier: str, later: str) -> str: ...

    @abstractmethod
    def from_microseconds(self, count: str) -> str:
        """The UTC time that is so many microseconds after 1970 began."""

    @abstractmethod
    def bit(self, place: str) -> str:
        """A 64-bit integer with that one bit set."""

    @abstractmethod
    def struct(self, fields: Mapping[str, str]) -> str: ...

    @abstractmethod
    def struct_of_text(self, fields: Sequence[str]) -> str:
        """The type."""

    @abstractmethod
    def json(self, struct: str) -> str:
        """As an object, without its null fields."""


class DuckDB(Dialect):
    engine = "duckdb"

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def literal(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def text(self, text: str) -> str:
        joined = " || chr(10) || ".join(map(self.literal, text.split("\n")))
        return f"({joined})" if "\n" in text else joined

    def hash(self, values: Sequence[str]) -> str:
        """Twice, since the first only xors the last value in, and a swap could then cancel."""
        return f"hash(hash({', '.join(values)}))"

    def lower(self, value: str) -> str:
        return f"lower({value})"

    def matches(self, value: str, pattern: str) -> str:
        return f"regexp_full_match({value}, {self.text(pattern)})"

    def _replacing(self, pattern: str, replacement: str) -> str:
        return ", ".join(map(self.text, (pattern, replacement.replace("$", "\\"), "g")))

    def to_utc(self, local: str, zone: str) -> str:
        return f"timezone('UTC', timezone({zone}, {local}))"

    def from_utc(self, utc: str, zone: str) -> str:
        return f"timezone({zone}, timezone('UTC', {utc}))"

    def add_minutes(self, time: str, minutes: int | str) -> str:
        return f"({time} + to_minutes({minutes}))"

    def days_between(self, earlier: str, later: str) -> str:
        return f"date_diff('day', {earlier}, {later})"

    def from_microseconds(self, count: str) -> str:
        return f"make_timestamp({count})"

    def bit(self, place: str) -> str:
        return f"cast(1 as bigint) << {place}"

    def struct(self, fields: Mapping[str, str]) -> str:
        return "{" + ", ".join(f"{self.literal(n)}: {value}" for n, value in fields.items()) + "}"

    def struct_of_text(self, fields: Sequence[str]) -> str:
        return f"struct({', '.join(f'{name} varchar' for name in fields)})"

    def json(self, struct: str) -> str:
        return f"cast(json_merge_patch('{{}}', to_json({struct})) as varchar)"


class Databricks(Dialect):
    """Its patterns begin with `(?d)`, so that only a line feed ends a line, as on DuckDB."""

    engine = "databricks"

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def literal(self, text: str) -> str:
        """Spark substitutes `${name}` before it parses, even between quotes."""
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\u007b") + "'"

    def text(self, text: str) -> str:
        return self.literal(text).replace("\n", "\\n")

    def hash(self, values: Sequence[str]) -> str:
        """Spark passes over a null, so each value also says whether it is one."""
        marked = ", ".join(f"{value}, ({value}) is null" for value in values)
        return f"cast(xxhash64({marked}) as decimal(19, 0))"

    def lower(self, value: str) -> str:
        """Spark would spell a dotted I in two characters, and a final sigma its own way."""
        return f"lower(translate({value}, '\u0130\u03a3', 'i\u03c3'))"

    def matches(self, value: str, pattern: str) -> str:
        whole = rf"(?d)\A(?:{pattern})\z"
        return f"regexp_like({value}, {self.text(whole)})"

    def _replacing(self, pattern: str, replacement: str) -> str:
        return f"{self.text(f'(?d){pattern}')}, {self.text(replacement)}"

    def to_utc(self, local: str, zone: str) -> str:
        return f"to_utc_timestamp({local}, {zone})"

    def from_utc(self, utc: str, zone: str) -> str:
        return f"from_utc_timestamp({utc}, {zone})"

    def add_minutes(self, time: str, minutes: int | str) -> str:
        return f"({time} + make_dt_interval(0, 0, {minutes}))"

    def days_between(self, earlier: str, later: str) -> str:
        return f"cast(datediff({later}, {earlier}) as bigint)"

    def from_microseconds(self, count: str) -> str:
        return f"timestamp_micros({count})"

    def bit(self, place: str) -> str:
        return f"shiftleft(1L, {place})"

    def struct(self, fields: Mapping[str, str]) -> str:
        return f"named_struct({', '.join(f'{self.literal(n)}, {v}' for n, v in fields.items())})"

    def struct_of_text(self, fields: Sequence[str]) -> str:
        return f"struct<{', '.join(f'{name}: string' for name in fields)}>"

    def json(self, struct: str) -> str:
        return f"to_json({struct})"


DUCKDB, DATABRICKS = DuckDB(), Databricks()
DIALECTS: dict[str, Dialect] = {each.engine: each for each in (DUCKDB, DATABRICKS)}
