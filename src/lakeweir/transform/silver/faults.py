"""The SQL conditions that quarantine a row for a bad value, in the order in which they apply."""

from collections.abc import Iterator
from datetime import date, datetime

from lakeweir.core.dialect import Dialect
from lakeweir.project.parsing import in_utc
from lakeweir.project.rules.consistency import typed_value
from lakeweir.project.rules.entities import NUMBERS, TIMES, Entity
from lakeweir.project.rules.expressions import addends, parse_expression, with_empty_as_text
from lakeweir.project.values import tokens
from lakeweir.transform.silver.columns import Staged, staged_columns
from lakeweir.transform.silver.expressions import expression, overflows
from lakeweir.transform.silver.fragments import Branch, fault
from lakeweir.transform.silver.numbers import has_exponent


def row_faults(sql: Dialect, entity: Entity, zone: str) -> list[Branch]:
    columns = staged_columns(sql, entity, zone).values()
    read = [column for column in columns if not column.rules.compute]
    computed = [column for column in columns if column.rules.compute]
    malformed = "is not one record: it has too many or too few fields, or is not a JSON object"
    faults = [("_malformed is not null", fault(sql, "MALFORMED_ROW", None, malformed))]
    # A delete marker needs only its key and version.
    if_live = "not _is_delete and " if entity.deleted_when else ""
    # A computed column is checked after its inputs, whose faults are the real cause of its own.
    for group, rule in (
        *((read, rule) for rule in (_no_key, _no_value, _from_a_spreadsheet, _bad)),
        *((read, rule) for rule in (_ambiguous, _imprecise)),
        *((computed, rule) for rule in (_overflowing, _imprecise, _no_key, _no_value)),
        (computed, _in_two_currencies),
        (columns, _not_allowed),
    ):
        for column in group:
            prefix = if_live if column.name not in (*entity.key, entity.version) else ""
            faults += [(prefix + test, found) for test, found in rule(column)]
    return faults + [(if_live + test, found) for test, found in _of_conditions(sql, entity)]


def _of_conditions(sql: Dialect, entity: Entity) -> Iterator[Branch]:
    """Yield the faults from `where`, `deleted_when` and `checks`, including any overflow."""
    conditions = entity.where, entity.deleted_when, *(check.expect for check in entity.checks)
    for text in filter(None, conditions):
        is_for_gates = "_occurrence" in parse_expression(text, entity.gate_types).columns
        if not is_for_gates and (fails := overflows(sql, text, entity)):
            yield fails, fault(sql, "LOST_PRECISION", None, f"{text} overflows")
    if entity.where and (as_text := with_empty_as_text(entity, entity.where)):
        advice = f"{entity.where} is neither true nor false on an empty value; write {as_text}"
        as_given, with_text = (expression(sql, each, entity) for each in (entity.where, as_text))
        yield f"({as_given}) is null and {with_text}", fault(sql, "AMBIGUOUS_VALUE", None, advice)
    for check in entity.checks:
        if check.severity == "quarantine":
            found = fault(sql, "CHECK_FAILED", None, f"{check.name}: {check.expect}")
            yield f"not {expectation(sql, check.expect, entity)}", found


def expectation(sql: Dialect, source: str, entity: Entity) -> str:
    """Return SQL for a check. It says nothing of erased values, which passed it when they came."""
    read = parse_expression(source, entity.gate_types).columns
    erased = (_is_erased(sql, entity, name) for name in read if name in entity.columns)
    conditions = [expression(sql, source, entity), *filter(None, erased)]
    return f"({' or '.join(conditions)})" if conditions[1:] else conditions[0]


def _is_erased(sql: Dialect, entity: Entity, name: str) -> str | None:
    value, kind = sql.name(name), entity.types[name]
    if kind == "integer":
        return f"{value} >= {tokens.NUMBER}{'0' * tokens.NUMBER_DIGITS}"
    is_text = kind == "text" and name not in entity.currency_columns
    return sql.matches(value, tokens.PATTERN) if is_text else None


def _overflowing(column: Staged) -> Iterator[Branch]:
    compute = column.rules.compute or ""
    if fails := overflows(column.sql, compute, column.entity):
        found = column.fault("LOST_PRECISION", f"{compute} overflows")
        yield f"{column.step('exact')} is null and {fails}", found


def _in_two_currencies(column: Staged) -> Iterator[Branch]:
    sql, entity = column.sql, column.entity

    def currency(name: str) -> str:
        own = entity.currency_of(name)
        return f"upper({sql.name(own.column)})" if own and own.column else f"'{own and own.code}'"

    for name in addends(entity, column.name):
        if entity.currency_of(name) != entity.currency_of(column.name):
            detail = f"would take {name} in another currency; convert it, or set `currency`"
            found = column.fault("BAD_VALUE", detail)
            yield f"{sql.name(name)} <> 0 and {currency(name)} <> {currency(column.name)}", found


def _is_empty(column: Staged) -> str:
    return f"{column.value if column.rules.compute else column.step('text')} is null"


def _no_key(column: Staged) -> Iterator[Branch]:
    if column.name in column.entity.key:
        yield _is_empty(column), column.fault("MISSING_KEY", "is empty")


def _no_value(column: Staged) -> Iterator[Branch]:
    entity, compute = column.entity, column.rules.compute

    def unless_all_empty(names: list[str], detail: str) -> Branch:
        others = (Staged(column.sql, name, entity, column.zone) for name in names)
        all_empty = " and ".join(map(_is_empty, others))
        found = column.fault("MISSING_REQUIRED", detail)
        return f"{_is_empty(column)} and not ({all_empty})", found

    if compute and column.rules.type == "money":
        parsed = parse_expression(compute, entity.types)
        if parsed.is_plain_sum and parsed.columns:
            hint = f"is empty, because a part of {compute} is; write coalesce(part, 0) if that is 0"
            yield unless_all_empty(parsed.columns, hint)
    if entity.is_required(column.name) and column.name not in entity.key:
        yield _is_empty(column), column.fault("MISSING_REQUIRED", "is empty")
    elif money := [m for m in entity.money_columns if entity.currency_column_of(m) == column.name]:
        yield unless_all_empty(money, "is empty, and money needs its currency")


def _from_a_spreadsheet(column: Staged) -> Iterator[Branch]:
    """Yield the fault for a value mangled by a spreadsheet, such as an id saved as 1.2E+15."""
    kind, looks = column.rules.type, has_exponent(column.sql, column.step("text"))
    if column.is_id and kind in ("text", "integer"):
        detail = "is an id that a spreadsheet rounded; send the original file, or keep ids as text"
    elif kind in NUMBERS or column.rules.epoch:
        detail = "is in scientific notation, which may have lost digits; have it written out"
    elif kind in TIMES:
        looks = column.as_time.is_serial_day()
        detail = "looks like a spreadsheet's serial day; format the column as dates, and save again"
    else:
        return
    condition, found = _because(column, "BAD_VALUE", detail)
    yield f"{condition} and {looks}", found


def _bad(column: Staged) -> Iterator[Branch]:
    kind, file = column.rules.type, column.entity.file
    if column.rules.minor_units:
        unknown = "is in minor units of a currency that has none in ISO 4217"
        yield _because(column, "BAD_VALUE", unknown, "UNKNOWN_CURRENCY")
        detail = "is not a count of minor units, such as 1050"
    elif column.rules.epoch:
        detail = f"is not a time in the years 1000 to 9999 with epoch: {column.rules.epoch}"
    elif kind in NUMBERS:
        detail = f'is not a number with file.decimal_mark "{file.decimal_mark}"'
        detail += ", in the row's currency" if kind == "money" else ""
    elif kind in TIMES:
        detail = f"is not a {kind}" + (f" in {column.zone}" if kind == "timestamp" else "")
        detail += f" with file.date_order {file.date_order}" if file.date_order else ""
        detail += "; months are numbers or English names"
        detail += ", and a count since 1970 needs `epoch`" if kind == "timestamp" else ""
    elif kind == "boolean":
        detail = "is not true, false, yes, no, 1 or 0"
    else:
        return
    yield _because(column, "BAD_VALUE", detail)


def _ambiguous(column: Staged) -> Iterator[Branch]:
    file = column.entity.file
    if column.rules.type not in TIMES or column.rules.epoch:
        return
    advice = 'names a zone that is not in file.zones; add it, as in {PST: "-08:00"}'
    yield _because(column, "AMBIGUOUS_VALUE", advice, "AMBIGUOUS_ZONE")
    if not file.date_order:
        advice = "could be day first or month first; set file.date_order to dmy or mdy"
        yield _because(column, "AMBIGUOUS_VALUE", advice, "AMBIGUOUS_ORDER")
    if not file.century:
        advice = "has a two-digit year; set file.century (to 2000, say) and file.date_order"
        yield _because(column, "AMBIGUOUS_VALUE", advice, "AMBIGUOUS_CENTURY")
    if column.rules.type == "timestamp" and column.zone != "UTC":
        advice = f"comes twice in {column.zone}, as the clocks go back; it needs an offset"
        yield _because(column, "AMBIGUOUS_VALUE", advice, "AMBIGUOUS_HOUR")


def _imprecise(column: Staged) -> Iterator[Branch]:
    rules = column.rules
    details = {
        "integer": "is not a whole number of at most 64 bits",
        "date": "has a time of day; make the column a timestamp",
        "timestamp": "is finer than a microsecond",
    }
    digits = f"{rules.scale} decimals or {rules.precision - rules.scale} whole digits"
    details["decimal"] = details["money"] = f"has more than {digits}; see `scale`"
    if rules.minor_units:
        details["money"] = f"is not a whole number of minor units, or {details['money']}"
    if rules.compute and rules.type in NUMBERS:
        detail = f"{rules.compute} {details[rules.type]}"
        found = column.fault("LOST_PRECISION", detail)
        yield f"{column.value} is null and {column.step('exact')} is not null", found
    elif not rules.compute and rules.type in details:
        yield _because(column, "LOST_PRECISION", details[rules.type])


def _because(column: Staged, reason: str, detail: str, diagnosis: str | None = None) -> Branch:
    condition = f"{column.step('reason')} = '{diagnosis or reason}'"
    return condition, column.fault(reason, detail, column.step("text"))


def _not_allowed(column: Staged) -> Iterator[Branch]:
    is_erased = _is_erased(column.sql, column.entity, column.name)
    for condition, found in _outside_its_bounds(column):
        yield (f"{condition} and not {is_erased}" if is_erased else condition), found


def _outside_its_bounds(column: Staged) -> Iterator[Branch]:
    rules = column.rules

    def refusal(detail: str) -> str:
        return column.fault("NOT_ALLOWED", detail, "" if rules.compute else column.step("text"))

    if rules.allowed:
        listed = ", ".join(rules.allowed[:20]) + (", ..." if len(rules.allowed) > 20 else "")
        yield column.is_not_listed(), refusal(f"is not one of {listed}")
    if is_no_currency := column.is_no_currency():
        advice = "have it sent as a code such as GBP, or list every currency under `allowed`"
        yield is_no_currency, refusal(f"is no currency of ISO 4217; {advice}")
    if rules.min is not None:
        yield f"{column.value} < {_literal(column, rules.min)}", refusal(f"is below {rules.min}")
    if rules.max is not None:
        yield f"{column.value} > {_literal(column, rules.max)}", refusal(f"is above {rules.max}")
    if rules.pattern:
        matches = column.sql.matches(column.value, rules.pattern)
        yield f"not {matches}", refusal(f"does not match {rules.pattern}")


def _literal(column: Staged, bound: str) -> str:
    match typed_value(bound, column.rules.type):
        case datetime() as moment:
            return f"timestamp '{in_utc(moment, column.zone).replace(tzinfo=None)}'"
        case date() as day:
            return f"date '{day}'"
        case number:
            return f"{number:f}"
