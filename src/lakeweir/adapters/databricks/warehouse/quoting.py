"""Quoting names, values and parameters for Databricks, and rendering this adapter's SQL."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import count

import pyarrow as pa
from databricks.sdk.service.sql import StatementParameterListItem
from jinja2 import Environment, PackageLoader, StrictUndefined

from lakeweir.core.dialect import DATABRICKS

quote, literal = DATABRICKS.quote, DATABRICKS.literal
_MARKER_OR_TEXT = re.compile(
    r"""\?|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|--[^\n]*|/\*.*?\*/""", re.DOTALL
)
_TYPES = {
    pa.string(): "string",
    pa.bool_(): "boolean",
    pa.int32(): "int",
    pa.int64(): "bigint",
    pa.float64(): "double",
    pa.date32(): "date",
}


def relation(table: str) -> str:
    return ".".join(map(quote, table.split(".", 1)))


def type_name(kind: pa.DataType) -> str:
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision}, {kind.scale})"
    return "timestamp" if pa.types.is_timestamp(kind) else _TYPES[kind]


def with_named_markers(
    sql: str, values: Sequence[object]
) -> tuple[str, list[StatementParameterListItem]]:
    """Replace `?` markers with the `:name` ones that the Statement Execution API takes."""
    if not values:
        return sql, []
    position = count()
    named = _MARKER_OR_TEXT.sub(lambda m: f":p{next(position)}" if m[0] == "?" else m[0], sql)
    return named, [
        StatementParameterListItem(f"p{n}", _type_of(value).upper(), _as_text(value))
        for n, value in enumerate(values)
    ]


def render(template: str, **context: object) -> str:
    return _templates.get_template(f"{template}.sql").render(context)


def _type_of(value: object) -> str:
    return "string" if value is None else type_name(pa.scalar(value).type)


def _as_text(value: object) -> str | None:
    """Format a value as text that Databricks casts back to the same value."""
    match value:
        case None:
            return None
        case bool():
            return str(value).lower()
        case datetime() if value.tzinfo:
            return value.astimezone(UTC).replace(tzinfo=None).isoformat(" ")
        case date():
            return str(value)
        case Decimal():
            return f"{value:f}"
    return str(value)


def _text_or_null(value: object) -> str:
    text = _as_text(value)
    return "null" if text is None else literal(text)


_templates = Environment(loader=PackageLoader(__package__, "sql"), undefined=StrictUndefined)
_templates.filters |= {
    "quote": quote,
    "relation": relation,
    "literal": literal,
    "text_or_null": _text_or_null,
    "type_name": type_name,
}
