"""Helpers that build small pieces of SQL, and the Jinja environment for the `sql/` templates."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from lakeweir.core.dialect import Dialect

SOURCE_ROW = ("_delivery", "_source_file", "_source_row")
"""The columns that tell one Bronze row from every other."""
LINEAGE = (*SOURCE_ROW, "_run_id", "_ingested_at")
NO_TEXT = "cast(null as string)"

Branch = tuple[str, str]
"""One `when ... then ...` of a SQL `case`, as (condition, value)."""

_FAULT_FIELDS = ("reason", "column_name", "detail")
_WIDTH = 100


def hang(sql: str, spaces: int = 4) -> str:
    return re.sub(r"\n(?!\n)", "\n" + " " * spaces, sql)


def case(*branches: Branch, otherwise: str | None = None, of: str | None = None) -> str:
    clauses = [_when(*branch) for branch in branches]
    clauses += [f"else {otherwise}"] if otherwise else []
    opening = f"case {of}" if of else "case"
    if _fits(whole := " ".join((opening, *clauses, "end"))):
        return whole
    return hang("\n".join((opening, *clauses))) + "\nend"


def _when(condition: str, value: str) -> str:
    line = f"when {condition} then {value}"
    return line if _fits(line) else hang(f"when {condition}\nthen {value}")


def _fits(sql: str) -> bool:
    return len(sql) <= _WIDTH and "\n" not in sql


def names(sql: Dialect, columns: Iterable[str], table: str = "") -> str:
    return ", ".join(f"{table}{'.' if table else ''}{sql.name(column)}" for column in columns)


def on(sql: Dialect, left: str, right: str, columns: Iterable[str]) -> str:
    """Return a join condition. A mapping pairs the left side's columns with the right side's."""
    pairs = columns if isinstance(columns, Mapping) else {name: name for name in columns}
    return " and ".join(f"{left}.{sql.name(a)} = {right}.{sql.name(b)}" for a, b in pairs.items())


def among(sql: Dialect, value: str, texts: Iterable[str]) -> str:
    listed = ", ".join(map(sql.text, texts))
    return f"{value} in ({listed})" if listed else "false"


def content(sql: Dialect, columns: Iterable[str]) -> str:
    """Return SQL that joins columns as text, with lengths to tell `a|`,`b` from `a`,`|b`."""
    texts = (f"cast({sql.name(column)} as string)" for column in columns)
    parts = (f",\n    coalesce(cast(length({t}) as string) || ':' || {t}, '-')" for t in texts)
    return f"concat_ws(\n    '|'{''.join(parts)}\n)"


def joined(sql: Dialect, columns: Iterable[str], table: str = "") -> str:
    """Return SQL for a key as people read it, with `/` between its parts."""
    texts = (f"cast({names(sql, [column], table)} as string)" for column in columns)
    return f"concat_ws('/', {', '.join(texts)})"


def count_by_last_bits(sql: Dialect, number: str) -> str:
    """Return SQL that counts distinct `number & 31`: a cheap lower bound for `count(distinct)`."""
    return f"bit_count(bit_or({sql.bit(f'cast({number} & 31 as int)')}))"


def fault(sql: Dialect, reason: str, column: str | None, detail: str, value: str = "") -> str:
    """Return SQL for the struct that says why a row is quarantined, quoting `value` if given."""
    quoted = f"'\"' || left(cast({value} as string), 100) || '\" ' || " if value else ""
    fields = sql.text(reason), sql.text(column) if column else NO_TEXT, quoted + sql.text(detail)
    return sql.struct(dict(zip(_FAULT_FIELDS, fields, strict=True)))


@cache
def templates_for(sql: Dialect) -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__, "sql"),
        trim_blocks=True,
        undefined=StrictUndefined,
        auto_reload=False,
    )
    templates.filters |= {"name": sql.name, "text": sql.text, "hang": hang}
    for of_columns in (names, content, joined):
        templates.filters[of_columns.__name__] = partial(of_columns, sql)
    for piece in (on, among, fault, count_by_last_bits):
        templates.globals[piece.__name__] = partial(piece, sql)
    templates.globals |= {"SOURCE_ROW": SOURCE_ROW, "LINEAGE": LINEAGE, "sql": sql}
    templates.globals["no_fault"] = f"cast(null as {sql.struct_of_text(_FAULT_FIELDS)})"
    return templates
