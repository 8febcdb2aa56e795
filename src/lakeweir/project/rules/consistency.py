"""Find faults in rules that are well formed but make no sense together."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Any

from lakeweir.core.errors import suggest
from lakeweir.project.parsing.schema import Faults, Place, in_utc
from lakeweir.project.rules.entities import AS_OF, NUMBERS, TIMES, Column, Entity, Type
from lakeweir.project.rules.expression_types import family
from lakeweir.project.rules.expressions import UnknownColumnError, addends, parse_expression
from lakeweir.project.rules.headers import normalise
from lakeweir.project.values.currencies import EXPONENTS

_OPTION_TYPES: dict[str, tuple[Type, ...]] = {
    "scale": ("decimal", "money"),
    "min": NUMBERS + TIMES,
    "max": NUMBERS + TIMES,
    "pattern": ("text",),
    "default": ("text",),
    "allowed": ("text", "integer"),
    "epoch": ("timestamp",),
    "minor_units": ("money",),
    "signs": ("money",),
    "currency": ("money",),
}
_ORDERED: tuple[Type, ...] = ("timestamp", "integer", "date")
# Look-around, back-references, named and atomic groups, and possessive repeats.
# Other escapes and character classes are matched too, so that nothing inside them counts.
_BACKTRACKING = re.compile(r"(\(\?[=!<>P(]|\\[1-9Z]|[*+?}]\+)|\\.|\[(?:\\.|[^]])+\]")


def typed_value(text: str, kind: Type) -> Decimal | datetime | date:
    """Parse a bound or an allowed value as its column's type, or raise ValueError."""
    if kind in TIMES:
        return date.fromisoformat(text) if kind == "date" else datetime.fromisoformat(text)
    if not re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+", text):
        raise ValueError(text)
    return Decimal(text)


def entity_faults(
    entity: Entity, zone: str, others: Mapping[str, Entity | None], lost: Sequence[Place] = ()
) -> Faults:
    """Yield an entity's rule errors, except those caused by the invalid keys listed in `lost`.

    `others` has every entity of the project; None stands for one that did not load.
    """
    lost_keys = {place[0] for place in lost}
    lost_columns = {normalise(str(p[1])) for p in lost if p[0] == "columns" and len(p) == 2}
    if lost_keys <= {"columns", "file", "checks", "parents"}:
        yield from _kind_faults(entity)
        yield from _currency_faults(entity, lost)
    yield from _reference_faults(entity, lost_columns)
    yield from _expression_faults(entity, lost_columns)
    yield from _balance_faults(entity)
    yield from _parent_faults(entity, others, lost_columns)
    for name, column in entity.columns.items():
        for option, message in chain(_option_faults(column), _value_faults(column, zone)):
            yield ("columns", name, option), message


def parent_circle(entities: Mapping[str, Entity]) -> list[str]:
    graph = {name: [p.entity for p in entity.parents] for name, entity in entities.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def _kind_faults(entity: Entity) -> Faults:
    if entity.kind == "lines":
        if entity.key:
            yield ("key",), "lines have no key; use kind: events for rows that do"
    else:
        if not entity.key:
            yield (), f"kind {entity.kind} needs a key; use kind: lines for rows that have none"
        if entity.files_overlap is not None:
            yield ("files_overlap",), "applies only to kind: lines"
    for option in ("version", "deleted_when"):
        if entity.kind != "events" and getattr(entity, option):
            yield (option,), "applies only to kind: events"


def _reference_faults(entity: Entity, lost_columns: set[str]) -> Faults:
    for place, name, types in _references(entity):
        if name in lost_columns:
            continue
        if name not in entity.columns:
            known = [*entity.columns, AS_OF] if place == ("version",) else entity.columns
            yield place, f"no column {name!r}; {suggest(name, known)}"
        elif types and entity.columns[name].type not in types:
            yield place, f"{name} must be {' or '.join(types)}, not {entity.columns[name].type}"
    if len(set(entity.key)) < len(entity.key):
        yield ("key",), "names a column twice"
    if entity.version in entity.key:
        yield ("version",), "is part of the key, so no key could have a second version"


def _references(entity: Entity) -> Iterator[tuple[Place, str, tuple[Type, ...]]]:
    """Yield (place, column name, allowed types) for each column reference. No types means any."""
    yield from ((("key",), name, ()) for name in entity.key)
    if entity.version and entity.version != AS_OF:
        yield ("version",), entity.version, _ORDERED
    if entity.retention and entity.retention.since:
        yield ("retention", "since"), entity.retention.since, TIMES
    if entity.period and (entity.period, entity.kind) != (AS_OF, "snapshot"):
        yield ("period",), entity.period, TIMES
    yield from ((place, name, ("text",)) for place, name in _currency_columns(entity))
    if balance := entity.balance:
        yield ("balance", "column"), balance.column, NUMBERS
        yield ("balance", "amount"), balance.amount, NUMBERS
        yield from ((("balance", "per"), name, ()) for name in balance.per)
        yield from ((("balance", "order_by"), name, _ORDERED) for name in balance.order_by or ())


def _currency_columns(entity: Entity) -> Iterator[tuple[Place, str]]:
    if entity.currency_column:
        yield ("currency", "column"), entity.currency_column
    for name, column in entity.columns.items():
        if column.currency and column.currency.column:
            yield ("columns", name, "currency", "column"), column.currency.column


def _currency_faults(entity: Entity, lost: Sequence[Place]) -> Faults:
    for name in entity.money_columns:
        is_loaded = ("columns", name, "currency") not in (place[:3] for place in lost)
        if is_loaded and not entity.currency_of(name):
            advice = "add currency: {code: GBP} or {column: NAME}"
            yield ("columns", name), f"money needs a currency: {advice}"
            break
    for place, name in _currency_columns(entity):
        if name in entity.columns.keys() - entity.read_columns.keys():
            yield place, "must come from the file, since intake totals by currency"
    for name in entity.money_columns:
        if entity.columns[name].minor_units and (code := _code_of(entity, name)):
            yield from _minor_unit_faults(name, entity.columns[name], code)


def _code_of(entity: Entity, name: str) -> str | None:
    return currency.code if (currency := entity.currency_of(name)) else None


def _minor_unit_faults(name: str, column: Column, code: str) -> Faults:
    at: Place = ("columns", name, "minor_units")
    if code not in EXPONENTS:
        yield at, f"{code} has no minor unit in ISO 4217; read an integer, and `compute` the money"
    elif column.scale < EXPONENTS[code]:
        yield at, f"{code} has {EXPONENTS[code]} decimals; set scale: {EXPONENTS[code]}"


def _sum_faults(entity: Entity, name: str) -> Faults:
    # Where a currency comes from a column, Silver checks each row instead.
    for addend in addends(entity, name):
        ours, theirs = _code_of(entity, name), _code_of(entity, addend)
        if ours and theirs and ours != theirs:
            why = f"{name} is in {ours}, and {addend} in {theirs}; convert it, or set `currency`"
            yield ("columns", name, "compute"), why


def _balance_faults(entity: Entity) -> Faults:
    if not entity.balance:
        return
    names = entity.balance.column, entity.balance.amount
    if len(set(names)) == 1:
        yield ("balance", "amount"), "is the balance itself; name what each line adds to it"
    elif all(entity.types.get(name) in NUMBERS for name in names) and (
        len({entity.currency_of(name) for name in names}) > 1
    ):
        yield ("balance", "amount"), f"must be in the same currency as {entity.balance.column}"
    for name in set(names) & set(entity.balance.per):
        yield ("balance", "per"), f"names the columns that tell accounts apart, and not {name}"


def _option_faults(column: Column) -> Iterator[tuple[str, str]]:
    for option, types in _OPTION_TYPES.items():
        if option in column.model_fields_set and column.type not in types:
            yield option, f"applies to {', '.join(types)}; this column is {column.type}"
    if column.compute and column.headers:
        yield "from", "a column is either computed or read from a header"
    for option in ("join", "default", "epoch", "minor_units", "signs"):
        if column.compute and getattr(column, option):
            yield option, "applies to a column that is read from a file; this one is computed"
    if column.join and column.headers:
        yield "join", "lists the headers itself, so leave out `from`"
    if column.join and column.default:
        yield "default", "applies to a column with one header; this one has `join`"
    if len(column.join) == 1:
        yield "join", "needs two or more headers, as in [Date, Time]; for one, use `from`"
    if len({text.lower() for text in column.allowed}) < len(column.allowed):
        yield "allowed", "lists a value twice; values match in any case"
    if column.pattern:
        try:
            re.compile(column.pattern)
        except (re.error, OverflowError) as error:
            yield "pattern", f"is not a regular expression: {error}"
        if unsupported := next(filter(None, _BACKTRACKING.findall(column.pattern)), None):
            yield "pattern", f"{unsupported} is not understood by both engines"


def _value_faults(column: Column, zone: str) -> Iterator[tuple[str, str]]:
    given = [("min", column.min), ("max", column.max), *(("allowed", a) for a in column.allowed)]
    values: dict[str, Any] = {}
    for option, text in given if column.type in NUMBERS + TIMES else ():
        if text is None:
            continue
        try:
            value = typed_value(text, column.type)
        except ValueError:
            example = "2026-06-09" if column.type in TIMES else "1234.5"
            yield option, f"expected a value such as {example}, found {text!r}"
            continue
        try:
            values[option] = in_utc(value, zone) if isinstance(value, datetime) else value
        except (ValueError, OverflowError) as error:
            yield option, str(error)
    if "min" in values and "max" in values and values["min"] > values["max"]:
        yield "max", f"is below min ({column.min}), so no value could pass"


def _expression_faults(entity: Entity, lost_columns: set[str]) -> Faults:
    types = entity.types
    expressions: list[tuple[Place, str | None, Mapping[str, Type], str]] = [
        (("where",), entity.where, types, "boolean"),
        (("deleted_when",), entity.deleted_when, types, "boolean"),
    ]
    known = {name: types[name] for name in entity.read_columns}
    for name, column in entity.columns.items():
        place: Place = ("columns", name, "compute")
        expressions.append((place, column.compute, known, family(column.type)))
        known = known | {name: column.type}
    for index, check in enumerate(entity.checks):
        seen = types if check.severity == "quarantine" else entity.gate_types
        expressions.append((("checks", index, "expect"), check.expect, seen, "boolean"))
        if check.name in (earlier.name for earlier in entity.checks[:index]):
            yield ("checks", index, "name"), f"another check is called {check.name}"
    for place, text, columns, expected in expressions:
        if text is None:
            continue
        try:
            found = parse_expression(text, columns).family
        except ValueError as error:
            if not (isinstance(error, UnknownColumnError) and error.column in lost_columns):
                yield place, str(error)
        else:
            if found not in (expected, None):
                yield place, f"must give a {expected} value, but {text!r} gives {found}"
            elif place[0] == "columns":
                yield from _sum_faults(entity, str(place[1]))


def _parent_faults(
    entity: Entity, others: Mapping[str, Entity | None], lost_columns: set[str]
) -> Faults:
    for index, parent in enumerate(entity.parents):
        at: Place = ("parents", index)
        unknown = [name for name in parent.columns if name not in entity.columns]
        for name in (name for name in unknown if name not in lost_columns):
            yield (*at, "columns"), f"no column {name!r}; {suggest(name, entity.columns)}"
        if parent.entity not in others:
            yield (*at, "entity"), f"no entity {parent.entity!r}; {suggest(parent.entity, others)}"
        target = others.get(parent.entity)
        if target is None or unknown or set(target.key) - target.columns.keys():
            continue
        ours = [f"{entity.columns[name].type}" for name in parent.columns]
        theirs = [f"{target.columns[name].type}" for name in target.key]
        key = ", ".join(f"{name} {kind}" for name, kind in zip(target.key, theirs, strict=True))
        if not target.key:
            yield (*at, "entity"), f"{parent.entity} has no key to refer to"
        elif ours != theirs:
            yield (*at, "columns"), f"must match the key of {parent.entity}, in order: {key}"
        elif set(parent.columns) == set(target.key) and parent.columns != target.key:
            yield (*at, "columns"), f"are in another order than the key of {parent.entity}: {key}"
