"""Groups a table's columns by role (key, date, amount and so on), and tests values in bulk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core.records import digest
from lakeweir.ingest.binding import bound_columns, condition_columns
from lakeweir.ingest.readers.buffers import Characters
from lakeweir.ingest.readers.table.labels import names_a_balance
from lakeweir.project.rules.entities import NUMBERS, TIMES, Entity
from lakeweir.project.rules.expressions import addends, inputs


def record_options(entity: Entity) -> str:
    """Return a digest of the rules that tell a record from a total, a balance or a title."""
    told = {
        name: (entity.parts(name), column.type, column.scale, column.compute, column.required)
        for name, column in entity.columns.items()
        if column.type != "text" or entity.is_required(name) or name in entity.currency_columns
    }
    balance = entity.balance and entity.balance.column
    return digest(entity.key, entity.version, told, entity.currency_column, balance)


@dataclass(frozen=True)
class Columns:
    """The Bronze names of the columns that help to tell a record from other lines."""

    keys: tuple[str, ...]
    dates: tuple[str, ...]
    numbers: tuple[str, ...]
    amounts: dict[str, str]
    """The columns that a total adds up, each with its declared name."""
    required: tuple[str, ...]
    balance: str | None
    currency: str | None
    direction: str | None
    """The column that says whether an unsigned amount is money in or out."""
    coded: tuple[str, ...]
    """The columns with a fixed set of values, such as booleans or those with `allowed`."""
    where: dict[str, str]
    """The columns that the entity's `where` filter reads, each with its declared name."""

    @classmethod
    def of(cls, entity: Entity, names: Sequence[str]) -> "Columns":
        def bound(declared: Iterable[str | None]) -> tuple[str, ...]:
            read = (name for name in declared if name and name in entity.read_columns)
            return tuple(c for name in read for c in bound_columns(entity, name, names)[:1])

        def typed(*types: str) -> list[str]:
            return [n for n, c in entity.read_columns.items() if c.type in types]

        added, directions = _added(entity)
        filtered = condition_columns(entity) if entity.where else []
        listed = [name for name, column in entity.columns.items() if column.allowed]
        deleting = inputs(entity, entity.deleted_when) if entity.deleted_when else []
        amounts = {column: name for name in added for column in bound([name])}
        balances = bound([entity.balance.column] if entity.balance else []) or tuple(
            name for name in names if names_a_balance(name) and {name} != amounts.keys()
        )
        return cls(
            keys=bound(entity.key),
            dates=bound(name for name in typed(*TIMES) if not entity.columns[name].join),
            numbers=bound(typed(*NUMBERS)),
            amounts={c: name for c, name in amounts.items() if c not in balances},
            required=bound(name for name in entity.columns if entity.is_required(name)),
            balance=next(iter(balances), None),
            currency=next(iter(bound([entity.currency_column])), None),
            direction=next(iter(bound(directions)), None),
            coded=bound((*typed("boolean"), *listed, *deleting, *directions, entity.version)),
            where={column: name for name in filtered for column in bound([name])},
        )


def key_columns(entity: Entity, names: Sequence[str]) -> list[str]:
    read = (name for name in entity.key if name in entity.read_columns)
    return [column for name in read for column in bound_columns(entity, name, names)]


def _added(entity: Entity) -> tuple[list[str], list[str]]:
    """Return the columns that are worth summing, and the text columns that decide their sign."""
    money = [name for name in entity.money_columns if name in entity.read_columns]
    if not money:
        numbers = (n for n, column in entity.read_columns.items() if column.type in NUMBERS)
        return [name for name in numbers if name not in (*entity.key, entity.version)], []
    computed = [name for name in entity.money_columns if entity.columns[name].compute]
    read = [
        each for name in computed for each in inputs(entity, entity.columns[name].compute or "")
    ]
    prices = set(read) - {each for name in computed for each in addends(entity, name)}
    texts = [n for n in read if entity.types[n] == "text" and n not in entity.currency_columns]
    return [name for name in money if name not in prices] or money, texts


def without_digits(column: pa.ChunkedArray) -> np.ndarray:
    """Flag the values that are empty or have no digit. Most are settled by their two end bytes."""
    found = np.concatenate([np.zeros(0, bool), *map(_ends_in_no_digit, column.chunks)])
    if found.any():
        digits = pc.match_substring_regex(column.filter(found), "[0-9]")
        found[found] = ~flags(digits)
    return found


def stacked(rows: pa.Table, names: Sequence[str]) -> pa.Array:
    """Concatenate the columns, since Arrow compiles a pattern anew for each array."""
    parts = [part for name in names for part in rows[name].chunks]
    return pa.chunked_array(parts, pa.string()).combine_chunks()


def flags(booleans: pa.ChunkedArray) -> np.ndarray:
    return np.array(pc.fill_null(booleans, False), bool)


def _ends_in_no_digit(text: pa.StringArray) -> np.ndarray:
    values = Characters.of(text)
    if not len(values.codes):
        return np.ones(len(text), bool)
    found: np.ndarray = values.lasts - ord("0") > 9
    if found.any():
        found &= values.firsts - ord("0") > 9
    return found | flags(text.is_null()) if text.null_count else found
