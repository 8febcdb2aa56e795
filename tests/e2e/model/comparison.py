"""The model's tables and the product's, both as rows of the same shape, and where they differ."""

from collections import Counter
from datetime import datetime

LINEAGE = "_delivery, _source_file, _source_row"


def expected(entities, tables, before):
    """By table, after a run that began with `before`. Each row begins with its lineage."""
    after, stopped = dict(before), set()
    for entity in entities:
        table, name = tables[entity.name], entity.name
        if any(parent.entity in stopped for parent in entity.parents):
            stopped.add(name)
            continue
        after[f"quarantine.{name}"] = [(*r.place, r.fate) for r in table.rows if r.is_quarantined]
        if table.offenders:
            stopped.add(name)
            after.pop(f"set_aside.{name}", None)  # Nothing is promised of it until the gate clears.
            continue
        after[f"silver.{name}"] = [
            (*row.place, *_values(entity, row), row.key in table.stale)
            for row in table.rows
            if row.fate == "current"
        ]
        after[f"set_aside.{name}"] = [
            (*row.place, "quarantined" if row.is_quarantined else row.fate)
            for row in table.rows
            if row.fate != "current"
        ]
        if entity.kind == "snapshot":
            after[f"history.{name}"] = [_period(table, period) for period in table.history]
    return {name: [tuple(map(_stored, row)) for row in rows] for name, rows in after.items()}


def actual(entities, house, wanted):
    queries = {}
    for entity in entities:
        name, columns = entity.name, ", ".join(f'"{column}"' for column in entity.columns)
        added = "".join(f"_{name}, " for name in _added(entity))
        queries[f"silver.{name}"] = f"{columns}, {added}_is_stale from silver.{name}"
        queries[f"set_aside.{name}"] = f"_disposition from set_aside.{name}"
        queries[f"quarantine.{name}"] = f"reason from silver.quarantine where entity = '{name}'"
        if entity.kind == "snapshot":
            queries[f"history.{name}"] = (
                f"{columns}, _valid_from, _valid_to, _is_stale from silver.{name}_history"
            )
    return {name: house.rows(f"select {LINEAGE}, {queries[name]}") for name in wanted}


def differences(ours, theirs):
    """Each as (table, lineage, who has the row, the rest of it)."""
    found = []
    for table in ours:
        model, product = Counter(ours[table]), Counter(theirs[table])
        for side, rows in (("model", model - product), ("product", product - model)):
            found += [(table, row[:3], side, row[3:]) for row in rows.elements()]
    return sorted(found, key=lambda difference: difference[:3])


def _period(table, period):
    row, is_stale = period.row, not period.valid_to and period.row.key in table.stale
    return (*row.place, *row.values.values(), period.valid_from, period.valid_to, is_stale)


def _values(entity, row):
    return [*row.values.values(), *(getattr(row, name) for name in _added(entity))]


def _added(entity):
    if entity.kind == "snapshot" or entity.version == "_as_of":
        return ["as_of"]
    return ["occurrence"] if entity.files_overlap else []


def _stored(value):
    return value.replace(tzinfo=None) if isinstance(value, datetime) else value
