"""Following a query step by step: what it reads is in Gold, and it gives its table's columns."""

import re
from collections.abc import Collection, Iterator, Mapping

from lakeweir.core.errors import suggest

GoldColumns = Mapping[str, Collection[str]]
"""By the table's name in the `gold` schema."""

_TEXT = r'"(?:[^"]|"")*"'
_TOKEN = re.compile(rf"//[^\n]*|\[#(?P<field>{_TEXT})\]|#(?P<name>{_TEXT})|(?P<text>{_TEXT})")
_STEP = re.compile(r"^ {4}\w+ = ", re.MULTILINE)
_CALL = re.compile(rf"//[^\n]*|{_TEXT}|\bGold(?:Table|Values)\(({_TEXT})(?:, ({_TEXT}))?\)")
_OPENS = {")": "(", "]": "[", "}": "{"}


def expression_faults(query: str, gold: GoldColumns) -> Iterator[str]:
    if not is_balanced(_TOKEN.sub("", query)):
        yield "has a bracket or a quote that is not closed"
    for call in _CALL.finditer(query):
        table, column = (each and read_m_text(each) for each in call.groups())
        if table and table not in gold:
            yield f"Gold has no table {table!r}; {suggest(table, gold)}"
        elif table and column and column not in gold[table]:
            yield f"Gold has no column {column!r} in {table}; {suggest(column, gold[table])}"


def partition_faults(query: str, gold: GoldColumns, wanted: Collection[str]) -> Iterator[str]:
    columns: list[str] = []
    for step in _STEP.split(query)[1:]:
        texts, read = _literals(step, "text"), _literals(step, "field")
        made: list[str] = []
        gone: list[str] = []
        match step.partition("(")[0]:
            case "#table":
                columns, read = _literals(step.partition("], ")[0], "name"), []
            case "Table.SelectColumns":
                table, *columns = texts
                for name in (name for name in columns if name not in gold.get(table, columns)):
                    yield f"Gold has no column {name!r} in {table}; {suggest(name, gold[table])}"
            case "Table.SelectRows":
                pass
            case "Table.AddColumn":
                made = texts[:1]
            case "Table.RemoveColumns":
                gone = texts
            case "Table.RenameColumns":
                gone, made = texts[::2], texts[1::2]
            case call if call.startswith("Table."):
                read = texts
            case _:
                continue
        yield from (f"uses {n!r}, which it does not have" for n in read + gone if n not in columns)
        yield from (f"makes a second column {name!r}" for name in made if name in columns)
        columns = [name for name in columns if name not in gone] + made
    yield from (f"gives no column {name!r}" for name in wanted if name not in columns)
    yield from (f"gives {name!r}, which its table lacks" for name in columns if name not in wanted)


def is_balanced(code: str) -> bool:
    """Of code from which text, quoted names and comments have been taken out."""
    opened = []
    for character in code:
        if character in _OPENS.values():
            opened.append(character)
        elif character in _OPENS and (not opened or opened.pop() != _OPENS[character]):
            return False
    return not opened and '"' not in code


def read_m_text(literal: str) -> str:
    def character(found: re.Match[str]) -> str:
        return "#" if found[1] == "#" else chr(int(found[1], 16))

    return re.sub(r"#\((#|[0-9A-F]{8}|[0-9A-F]{4})\)", character, literal[1:-1].replace('""', '"'))


def _literals(step: str, kind: str) -> list[str]:
    return [read_m_text(found[kind]) for found in _TOKEN.finditer(step) if found[kind]]
