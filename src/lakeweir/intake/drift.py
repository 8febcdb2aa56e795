"""When a file's columns no longer fit the rules, and what has probably become of them."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from lakeweir.intake.binding import answering, needed_columns, undeclared_columns
from lakeweir.intake.causes import Cause
from lakeweir.intake.holds import Hold
from lakeweir.intake.ledger import SourceFile
from lakeweir.intake.readers import is_json
from lakeweir.project.currencies import named_in
from lakeweir.project.expressions import inputs
from lakeweir.project.headers import binding, normalise
from lakeweir.project.rules import Entity

_ALIKE = 0.6


def drift(entity: Entity, sources: Sequence[SourceFile]) -> Iterator[Hold]:
    """Why these files cannot be read by these rules, if they cannot."""
    for source in sources:
        if not source.columns and not source.rows:
            continue  # JSON without a record has no header to judge.
        yield from _doubled(entity, source)
        absent = absent_columns(entity, source.columns)
        # Where nothing binds, every row would load as nulls, even if no column is needed.
        needed = absent if len(absent) == len(entity.read_columns) else _needed_of(entity, source)
        if lacked := [name for name in absent if name in needed]:
            yield Hold(
                cause=Cause.SCHEMA_DRIFT,
                detail=f"{source.name} has no column for {', '.join(lacked)}; its columns are "
                f"{', '.join(source.columns[:40])}",
                remedy=f"{'. '.join(_advice(entity, source, lacked))}.",
                file=source.name,
            )


def absent_columns(entity: Entity, columns: Sequence[str]) -> list[str]:
    return [
        name
        for name in entity.read_columns
        if not all(answering(part, columns) for part in entity.parts(name))
    ]


def likely_renames(entity: Entity, columns: Sequence[str]) -> dict[str, str]:
    """For declared columns that a file lacks, the undeclared one that each has probably become."""
    absent = [name for name in absent_columns(entity, columns) if not entity.columns[name].join]
    spare = undeclared_columns(entity, columns)
    pairs = [
        (max(_likeness(old, new) for old in (name, *entity.columns[name].headers)), name, new)
        for name in absent
        for new in spare
    ]
    renames: dict[str, str] = {}
    for likeness, name, new in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _ALIKE and name not in renames and new not in renames.values():
            renames[name] = new
    return renames


def _likeness(old: str, new: str) -> float:
    """From 0 to 2. A word added or dropped, and an abbreviation, count for more than spelling."""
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


def _needed_of(entity: Entity, source: SourceFile) -> set[str]:
    """A file of nothing but delete markers needs no more than they do."""
    needed = needed_columns(entity)
    if entity.deleted_when is None or undeclared_columns(entity, source.columns):
        return needed
    of_markers = {*entity.key, entity.version, *inputs(entity, entity.deleted_when)}
    present = entity.read_columns.keys() - absent_columns(entity, source.columns)
    return needed & of_markers if present == of_markers & entity.read_columns.keys() else needed


def _advice(entity: Entity, source: SourceFile, lacked: list[str]) -> list[str]:
    renames = likely_renames(entity, source.columns)
    if is_json(source.name) and source.rows == 1 and len(lacked) > 1 and not renames:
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
        elif name in renames and (code := _other_currency(entity, name, renames[name])):
            advice.append(f"{renames[name]} is in {code}, unlike {name}: give it its own entity")
        elif name in renames:
            headers = [*(entity.columns[name].headers or (name,)), renames[name]]
            listed = ", ".join(map(_in_yaml, headers))
            advice.append(f"If {name} is now {renames[name]}, give it `from: [{listed}]`")
    if len(advice) < len(lacked):
        advice.append("If one was renamed, list it under `from`")
    if len(spare) == len(source.columns) and not renames:
        advice.append("If the file has no header, name its columns in file.header")
    return advice


def _other_currency(entity: Entity, name: str, header: str) -> str | None:
    """One that the header names, where the rules would book the column in another."""
    currency = entity.currency_of(name) if name in entity.money_columns else None
    named = named_in(header)
    return min(named) if named and currency and currency.code not in (None, *named) else None


def _in_yaml(header: str) -> str:
    return header if re.fullmatch(r"\w[\w .]*", header) else json.dumps(header, ensure_ascii=False)
