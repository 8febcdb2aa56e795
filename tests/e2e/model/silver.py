"""Silver, from scratch: a function of the rules, the deliveries so far and people's decisions."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from tests.e2e.model.rows import REASONS, Row, read_row


@dataclass(frozen=True)
class Delivery:
    entity: str
    id: str
    as_of: datetime
    files: dict[str, list[list[str]]]
    supersedes: str | None = None


@dataclass
class Lake:
    deliveries: list[Delivery] = field(default_factory=list)
    retired: set = field(default_factory=set)  # of (entity, delivery)
    resolved: set = field(default_factory=set)  # of (entity, place)


@dataclass
class Period:
    row: Row
    valid_from: datetime
    valid_to: datetime | None = None


@dataclass
class Table:
    """Every delivered row of an entity, each with its fate."""

    rows: list[Row]
    stale: set = field(default_factory=set)
    history: list[Period] = field(default_factory=list)
    kept_orphans: list[Row] = field(default_factory=list)
    offenders: set = field(default_factory=set)  # the deliveries that fail an error gate


def silver(entities, lake):
    """Parents come before their children in `entities`."""
    tables = {}
    for entity in entities:
        tables[entity.name] = _table(entity, lake, tables)
    return tables


def _table(entity, lake, tables):
    deliveries = [each for each in lake.deliveries if each.entity == entity.name]
    retired = {each.supersedes for each in deliveries}
    retired |= {delivery for name, delivery in lake.retired if name == entity.name}
    rows = [
        read_row(entity, (delivery.id, file, number), delivery.as_of, cells)
        for delivery in deliveries
        for file, records in delivery.files.items()
        for number, cells in enumerate(records, start=2)  # as a spreadsheet counts
    ]
    table = Table(sorted(rows, key=lambda row: row.place))
    for row in rows:
        if row.place[0] in retired or (entity.name, row.place) in lake.resolved:
            row.fate = "retired"
    for row, reason in _orphans(entity, "quarantine", _valid(rows), tables):
        row.fate = min(reason, row.fate or reason, key=REASONS.index)
    if entity.kind == "events":
        _events(entity, table)
    elif entity.kind == "lines":
        _lines(entity, table)
    else:
        _snapshots(table, [each for each in deliveries if each.id not in retired])

    current = [row for row in rows if row.fate == "current"]
    table.kept_orphans = [row for row, _ in _orphans(entity, "keep", current, tables)]
    for gate in entity.gates.values():
        table.offenders |= {row.place[0] for row in current if gate(row.values) is False}
    return table


def _orphans(entity, missing, rows, tables):
    for parent in (parent for parent in entity.parents if parent.missing == missing):
        theirs = tables[parent.entity].rows
        exists = {row.key for row in theirs if row.fate in ("current", "superseded", "deleted")}
        quarantined = {row.key for row in theirs if row.is_quarantined}
        for row in rows:
            key = tuple(row.values[name] for name in parent.columns)
            if not row.is_marker and None not in key and key not in exists:
                yield row, "PARENT_QUARANTINED" if key in quarantined else "PARENT_MISSING"


def _events(entity, table):
    for key, rows in _by(lambda row: row.key, table.rows).items():
        excluded = [row for row in rows if row.fate == "excluded"]
        agreed = []
        for version, same in sorted(_by(lambda row: row.version, _valid(rows)).items()):
            against = {row.place[0] for row in excluded if row.version == version}
            if against - {row.place[0] for row in same} and not all(r.is_marker for r in same):
                for row in same:
                    row.fate = "CONFLICTING_DUPLICATE"
            elif row := _agreed(same, "superseded"):
                agreed.append(row)
        versions = [row.version for row in excluded if entity.version and row.version is not None]
        if agreed and not any(version > agreed[-1].version for version in versions):
            agreed[-1].fate = "deleted" if agreed[-1].is_marker else "current"
            if any(_may_be_newer(entity, row, agreed) for row in rows if row.is_quarantined):
                table.stale.add(key)


def _may_be_newer(entity, doubt, agreed):
    if doubt.version is not None:
        return doubt.version > agreed[-1].version
    if doubt.is_marker:
        return not any(row.is_marker for row in agreed)
    others = entity.columns.keys() - {entity.version}
    return bool(doubt.unreadable & others) or not any(
        all(row.values[name] == doubt.values[name] for name in others) for row in agreed
    )


def _snapshots(table, deliveries):
    current_state, open_periods = {}, {}
    for time, snapshots in sorted(_by(lambda delivery: delivery.as_of, deliveries).items()):
        ids = {snapshot.id for snapshot in snapshots}
        rows = [row for row in table.rows if row.place[0] in ids and row.fate != "excluded"]
        contents = {frozenset(r.content for r in rows if r.place[0] == each) for each in ids}
        if len(contents) > 1:
            table.offenders |= ids
        seen = _by(lambda row: row.key, rows)
        for key in (current_state.keys() | seen.keys()) - {None}:
            row = _agreed(_valid(seen.get(key, [])), "current")
            if not row and (key in seen or None in seen):
                table.stale.add(key)
                continue
            table.stale.discard(key)
            before = current_state.pop(key, None)
            if before:
                before.fate = "superseded" if row else "deleted"
                if not row or row.content != before.content:
                    open_periods.pop(key).valid_to = time
            if row:
                current_state[key] = row
                if key not in open_periods:
                    open_periods[key] = Period(row, time)
                    table.history.append(open_periods[key])


def _lines(entity, table):
    repeats, counted = Counter(), set()
    for row in _valid(table.rows):
        in_file = (row.place[:2], row.content)
        repeats[in_file] += 1
        row.occurrence = repeats[in_file]
        line = (row.content, row.occurrence) if entity.files_overlap else row.place
        row.fate = "duplicate" if line in counted else "current"
        counted.add(line)


def _agreed(rows, fate):
    """Rows of one key and version: the first of them, unless they conflict."""
    if len({row.content for row in rows}) == 1:
        for row in rows:
            row.fate = fate if row is rows[0] else "duplicate"
        return rows[0]
    for row in rows:
        row.fate = "CONFLICTING_DUPLICATE"
    return None


def _valid(rows):
    return [row for row in rows if row.fate is None]


def _by(trait, rows):
    groups = defaultdict(list)
    for row in rows:
        groups[trait(row)].append(row)
    return groups
