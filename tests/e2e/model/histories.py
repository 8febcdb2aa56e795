"""Random dirty deliveries. A history is two keys of each entity, which refer only to one another.

Many histories share each delivery, because a run costs the same for ten rows as for ten thousand.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tests.e2e.model.entities import POISON
from tests.e2e.model.silver import Delivery

DELIVERIES = 6
GOOD = {
    "seq": ["1", "2", "2.0", "3", "4", "10"],
    "op": ["", "", "", "", "U", "D"],
    "state": [*["live"] * 6, "LIVE", "test", ""],
    "size": ["1", "1.0", "2", ""],
    "position": ["1", "1", "2"],
    "is_gone": ["", "false", "n", "0", "false", "true", "Y"],
    "amount": ["1", "1.0", "1.00", "1", "2.50", "2.5", ""],
    "changed_at": [
        "2026-06-01T09:00:00Z",
        "2026-06-01T10:00:00Z",
        "2026-06-01T12:00:00+02:00",
        "2026-06-01T10:00:00.000001Z",
        "2026-06-02T00:00:00Z",
    ],
}
BAD = {
    "text": [""],
    "integer": ["", "x", "y", "1.5"],
    "money": ["", "x", "1.005", "-1", "9"],
    "boolean": ["maybe"],
    "timestamp": ["", "soon", "03/04/2026"],
}


def dirty_deliveries(chance, entities, histories):
    """In the order of their arrival. One may fail a gate, and one snapshot comes under two ids."""
    deliveries = {entity.name: list(_deliveries(chance, entity, histories)) for entity in entities}
    snapshots = [entity for entity in entities if entity.kind == "snapshot"]
    twin = replace(chance.choice(deliveries[chance.choice(snapshots).name]), id="twin")

    entity = chance.choice([entity for entity in entities if entity.gates] + snapshots)
    spoiled = next(_deliveries(chance, entity, histories))
    if entity.gates:
        for cells in chance.choice(list(spoiled.files.values()))[::5]:
            cells[-1] = POISON
    spoiled = replace(spoiled, id="spoiled", as_of=chance.choice(deliveries[entity.name]).as_of)

    arrivals = [twin, spoiled, *(each for its in deliveries.values() for each in its)]
    chance.shuffle(arrivals)
    return arrivals


def _deliveries(chance, entity, histories):
    days = chance.sample(range(28), DELIVERIES)
    if entity.kind != "snapshot":
        days[-1] = days[0]
    ids = [f"d{number}" for number in chance.sample(range(20), DELIVERIES)]
    files = [defaultdict(list) for _ in ids]
    # One unreadable key changes the meaning of a whole snapshot, so most snapshots have none.
    spoilable = [entity.kind != "snapshot" or chance.random() < 0.35 for _ in ids]
    for history in range(histories):
        for cells in _history(chance, entity, history):
            into = chance.randrange(DELIVERIES)
            if any(cells) and (spoilable[into] or _has_key(entity, cells)):
                files[into][chance.choice(["a.csv", "b.csv"])].append([*cells])

    for number, delivery in enumerate(ids):
        for records in files[number].values():
            chance.shuffle(records)
            _keep_whole_rows_at_the_ends(entity, records)
        yield Delivery(
            entity.name,
            delivery,
            as_of=datetime(2026, 6, 1, tzinfo=UTC) + timedelta(days=days[number]),
            files=dict(files[number]) or {"a.csv": []},
            supersedes=chance.choice(ids[:number]) if number and chance.random() < 0.2 else None,
        )


def _keep_whole_rows_at_the_ends(entity, records):
    """There, intake may take a row without a key for the columns' units, or for a footer."""
    whole = [cells for cells in records if _has_key(entity, cells) and cells[-1]]
    for at, cells in zip((0, len(records)), whole, strict=False):
        records.remove(cells)
        records.insert(at, cells)


def _history(chance, entity, history):
    """Most rows are an earlier one with little or nothing changed, as senders' corrections are."""
    dirt, rows = chance.choice([0, 0.05, 0.2]), []
    for _ in range(chance.randint(0, 16 if entity.kind == "snapshot" else 8)):
        cells = [_cell(chance, entity, name, history, dirt) for name in entity.columns]
        if rows and chance.random() < 0.6:
            changed = chance.sample(range(len(cells)), chance.choice([0, 1, 1, 2]))
            cells = [
                cells[i] if i in changed else cell for i, cell in enumerate(chance.choice(rows))
            ]
        rows.append(cells)
        is_malformed = chance.random() < dirt / 4
        yield chance.choice([[*cells, "extra"], [*cells[:-2], "short"]]) if is_malformed else cells


def _cell(chance, entity, name, history, dirt):
    column = entity.columns[name]
    if chance.random() < dirt:
        return chance.choice(["other"] if column.allowed else BAD[column.type])
    if name in GOOD:
        return chance.choice(GOOD[name])
    if name not in entity.key and chance.random() < 0.3:
        return ""
    key = 100 + 2 * history + chance.randrange(2)
    return chance.choice([f"{key}", f"{key}.0" if column.type == "integer" else f" {key} "])


def _has_key(entity, cells):
    return len(cells) == len(entity.columns) and cells[0] not in BAD["integer"]
