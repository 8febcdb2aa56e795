"""The pieces of SQL that differ between DuckDB and Databricks.

Arguments are SQL, unless they are named as text or as a pattern. Patterns hold no backslash,
and replacements name their groups as `$1`.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, Protocol

Rewrite = tuple[str, str]
"""A regular expression and its replacement."""

BETWEEN_MATCHES = chr(31)
"""The unit separator, which `all_matches` puts between its results."""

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
    """Whether a SQL identifier needs no quotes on either engine."""
    return re.fullmatch("[a-z_][a-z0-9_]*", name) is not None and name not in _RESERVED


class Dialect(Protocol):
    engine: Literal["duckdb", "databricks"]

    def __hash__(self) -> int:
        return hash(self.engine)

    def name(self, name: str) -> str:
        return name if is_plain(name) else self.quote(name)

    def table(self, table: str) -> str:
        return ".".join(map(self.name, table.split(".", 1)))

    def quote(self, name: str) -> str: ...

    def literal(self, text: str) -> str: ...

    def text(self, text: str) -> str:
        """Quote text as `literal` does, but on one line, so that the SQL can be indented."""

    def hash(self, values: Sequence[str]) -> str:
        """Hash values to 64 bits, in a type whose sum does not overflow."""

    def sha256(self, text: str) -> str:
        """SQL for the SHA-256 of text, in lower-case hex."""
        return f"sha256({text})" if self.engine == "duckdb" else f"sha2({text}, 256)"

    def lower(self, value: str) -> str:
        """SQL for a value in lower case, with the same result on both engines."""

    def matches(self, value: str, pattern: str) -> str:
        """Test whether the whole value matches the pattern."""

    def rewrite(self, value: str, rules: Sequence[Rewrite]) -> str:
        """SQL that applies each regex replacement in turn, to every match in the value."""
        arguments = "".join(f",\n    {self._replacing(*rule)})" for rule in rules)
        return "regexp_replace(" * len(rules) + value + arguments

    def _replacing(self, pattern: str, replacement: str) -> str: ...

    def all_matches(self, value: str, pattern: str, group: int) -> str:
        """SQL for a group of every match of the pattern in the value, joined into one text."""
        join = "array_to_string" if self.engine == "duckdb" else "array_join"
        return f"{join}(regexp_extract_all({value}, {self.literal(pattern)}, {group}), chr(31))"

    def to_utc(self, local: str, zone: str) -> str: ...

    def from_utc(self, utc: str, zone: str) -> str: ...

    def add_minutes(self, time: str, minutes: int | str) -> str: ...

    def days_between(self, earlier: str, later: str) -> str: ...

    def from_microseconds(self, count: str) -> str:
        """SQL that turns microseconds since 1970 into a UTC timestamp."""

    def bit(self, place: str) -> str:
        """SQL for a 64-bit integer with only the bit at `place` set: `1 << place`."""

    def struct(self, fields: Mapping[str, str]) -> str: ...

    def struct_of_text(self, fields: Sequence[str]) -> str:
        """Name the type of a struct whose fields are all text."""

    def json(self, struct: str) -> str:
        """Turn a struct into a JSON object, without its null fields."""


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
        # Twice, since one hash only xors the last value in, and a swap could then cancel.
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
    """Spark SQL. Patterns begin with `(?d)`, so that only a line feed ends a line."""

    engine = "databricks"

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def literal(self, text: str) -> str:
        # Spark substitutes `${name}` before it parses, even between quotes.
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\u007b") + "'"

    def text(self, text: str) -> str:
        return self.literal(text).replace("\n", "\\n")

    def hash(self, values: Sequence[str]) -> str:
        # Spark skips a null, so each value also says whether it is one.
        marked = ", ".join(f"{value}, ({value}) is null" for value in values)
        return f"cast(xxhash64({marked}) as decimal(19, 0))"

    def lower(self, value: str) -> str:
        # Spark would lower a dotted I to two characters, and a final sigma its own way.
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
