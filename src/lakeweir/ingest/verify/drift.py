"""Detect schema drift: a file's columns no longer fit the rules. Suggest what was renamed."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import (
    absent_columns,
    bound_columns,
    condition_columns,
    is_of_markers,
    money_in_files,
    needed_columns,
    source_columns,
    undeclared_columns,
)
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.conditions import drops_rows_without
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import SourceFile
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import answering, binding, normalise
from lakeweir.project.values.currencies import named_in

ALIKE = 0.6


def drift(entity: Entity, sources: Sequence[SourceFile]) -> Iterator[Hold]:
    for source in sources:
        if not source.columns and not source.rows:
            continue  # JSON without a record has no header to check.
        for section in sections(source):
            yield from _doubled(entity, section)
            if lacked := _lacked(entity, section):
                yield lacking(entity, section, lacked)
            yield from _header_currencies(entity, section)


def sections(source: SourceFile) -> list[SourceFile]:
    """Return the source once for each header that it has, with that header's columns."""
    return [source.changed(columns=layout) for layout in source.layouts] or [source]


def lacking(entity: Entity, section: SourceFile, lacked: list[str]) -> Hold:
    part = "a section of " if section.layouts else ""
    return Hold(
        cause=Cause.SCHEMA_DRIFT,
        detail=f"{part}{section.name} has no column for {', '.join(lacked)}; its columns are "
        f"{', '.join(section.columns[:40])}",
        remedy=f"{'. '.join(_advice(entity, section, lacked))}.",
        file=section.name,
    )


def _header_currencies(entity: Entity, source: SourceFile) -> Iterator[Hold]:
    for name in money_in_files(entity):
        for header in bound_columns(entity, name, source.columns):
            if code := other_currency(entity, name, header):
                yield Hold(
                    cause=Cause.OTHER_CURRENCY,
                    detail=f"{source.name}: the header {header} names {code}, and the rules "
                    f"book {name} in another currency",
                    remedy=remedies.other_currency(name),
                    file=source.name,
                )


def _lacked(entity: Entity, source: SourceFile) -> list[str]:
    absent = absent_columns(entity, source.columns)
    if not absent or len(absent) == len(entity.read_columns):
        return absent  # Where nothing binds, every row would load as nulls.
    if is_of_markers(entity, source.columns):
        return []
    renamed = likely_renames(entity, source.columns)
    absent = [name for name in absent if name in renamed or not entity.columns[name].default]
    needed = needed_columns(entity) | set(source_columns(entity, [*entity.key, entity.version]))
    tested = [name for name in condition_columns(entity) if name in absent]
    if tested and source.is_json:
        # JSON may leave out a key that is empty, as `deleted` is in most files.
        tested = [n for n in tested if n in renamed or drops_rows_without(entity, n)]
    return [name for name in absent if name in needed or name in tested]


def likely_renames(entity: Entity, columns: Sequence[str]) -> dict[str, str]:
    """Map each declared column that a file lacks to the undeclared one that it probably became."""
    absent = [name for name in absent_columns(entity, columns) if not entity.columns[name].join]
    spare = undeclared_columns(entity, columns)
    pairs = [
        (max(likeness(old, new) for old in (name, *entity.columns[name].headers)), name, new)
        for name in absent
        for new in spare
    ]
    renames: dict[str, str] = {}
    for alike, name, new in sorted(pairs, key=lambda pair: -pair[0]):
        if alike >= ALIKE and name not in renames and new not in renames.values():
            renames[name] = new
    return renames


def likeness(old: str, new: str) -> float:
    """Score how alike two column names are, from 0 to 2. `amount` and `net_amount` score high."""
    short, long = sorted((normalise(old), normalise(new)), key=len)
    shares_words = set(short.split("_")) <= set(long.split("_"))
    abbreviates = len(short) > 2 and re.match(".*".join(binding(short)[:12]), long[:40])
    spelling = SequenceMatcher(None, binding(old), binding(new)).ratio()
    return spelling + (1 if shares_words else 0.4 if abbreviates else 0)


def _doubled(entity: Entity, source: SourceFile) -> Iterator[Hold]:
    for name in entity.read_columns:
        for found in (answering(part, source.columns) for part in entity.parts(name)):
            if len(found) > 1:
                choices = (f'"{c}#1"' if f"{c}#2" in found else f'"{c}"' for c in found)
                yield Hold(
                    cause=Cause.SCHEMA_DRIFT,
                    detail=f"{source.name}: {name} could be read from {' or '.join(found)}",
                    remedy=f"Name one under `from`: {' or '.join(choices)}.",
                    file=source.name,
                )


def _advice(entity: Entity, source: SourceFile, lacked: list[str]) -> list[str]:
    renames = likely_renames(entity, source.columns)
    if source.is_json and source.rows == 1 and len(lacked) > 1 and not renames:
        return ["If the records are an array inside one object, name it in file.records"]
    if len(source.columns) == 1 and len(lacked) > 1:
        return ["It reads as one column: file.delimiter may be `,` `;` `|` or tab"]
    spare = undeclared_columns(entity, source.columns)
    if len(lacked) == len(spare) == 1 and not renames and not entity.columns[lacked[0]].join:
        renames = {lacked[0]: spare[0]}
    above = {binding(name): name for name in entity.file.above_header}
    advice = []
    for name in lacked:
        if unfound := [above[b] for b in entity.bindings(name) if b in above]:
            advice.append(f"No line above the header matches file.above_header.{unfound[0]}")
        elif name in renames and (code := other_currency(entity, name, renames[name])):
            advice.append(f"{renames[name]} is in {code}, unlike {name}: give it its own entity")
        elif name in renames:
            advice.append(renaming(entity, name, renames[name]))
    if len(advice) < len(lacked):
        advice.append("If one was renamed, list it under `from`")
    if len(spare) == len(source.columns) and not renames:
        advice.append("If the file has no header, name its columns in file.header")
    return advice


def renaming(entity: Entity, name: str, header: str) -> str:
    listed = ", ".join(map(_in_yaml, [*(entity.columns[name].headers or (name,)), header]))
    return f"If {name} is now {header}, give it `from: [{listed}]`"


def other_currency(entity: Entity, name: str, header: str) -> str | None:
    """Return the currency that a header names, if the rules book the column in another."""
    currency = entity.currency_of(name) if name in entity.money_columns else None
    named = named_in(header)
    return min(named) if named and currency and currency.code not in (None, *named) else None


def _in_yaml(header: str) -> str:
    return header if re.fullmatch(r"\w[\w .]*", header) else json.dumps(header, ensure_ascii=False)
