"""A firm's books in plain Python: a function of its deliveries, decisions, rules and models."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

import yaml

PERIOD, ZONE = "2026-01", ZoneInfo("America/New_York")
END = datetime(2026, 2, 1, tzinfo=ZONE)
SETTINGS = f"name: firm\ntimezone: {ZONE}"
FLOOR, CEILING = 150, 850
_LINE = {"day": "date", "reference": "text", "amount": "money"}
ENTITIES = {
    "invoice": {
        "key": ["id"],
        "version": "edit",
        "deleted_when": "total = 0",
        "currency": {"column": "currency"},
        "columns": {"id": "text", "edit": "integer", "issued_at": "timestamp"}
        | {"currency": "text", "total": "money"},
    },
    "fee": {
        "key": ["id"],
        "parents": [{"entity": "invoice", "columns": ["invoice"], "missing": "keep"}],
        "columns": {"id": "text", "invoice": "text", "amount": "money"},
    },
    "bank": {"kind": "lines", "files_overlap": False, "columns": _LINE},
    "card": {"kind": "lines", "files_overlap": True, "columns": _LINE},
    "balance": {"kind": "snapshot", "key": ["id"], "columns": {"id": "text", "amount": "money"}},
    "loan": {
        "kind": "snapshot",
        "key": ["id"],
        "columns": {"id": "text", "day": "date", "amount": "money"},
    },
}
LINES, SNAPSHOTS = ("bank", "card"), ("balance", "loan")
_FIELDS = {"id": "key", "reference": "key", "issued_at": "time", "day": "time", "total": "amount"}


class Row(NamedTuple):
    key: str
    amount: Decimal
    time: datetime | date | None = None
    currency: str = "USD"
    edit: int = 0
    invoice: str | None = None


@dataclass(eq=False)
class Delivery:
    entity: str
    id: str
    rows: list[Row]
    as_of: datetime | None = None
    supersedes: "Delivery | None" = None
    repeats: "Delivery | None" = None

    @property
    def text(self):
        columns = ENTITIES[self.entity]["columns"]
        cells = ([str(getattr(row, _FIELDS.get(c, c))) for c in columns] for row in self.rows)
        return "".join(",".join(line) + "\n" for line in (columns, *cells))


@dataclass
class Firm:
    has_models: bool
    entities: tuple[str, ...]
    deliveries: list[Delivery] = field(default_factory=list)
    decided: set = field(default_factory=set)  # of (action, delivery, row number or None)
    rules: set = field(default_factory=set)  # of (entity, "floor", "ceiling" or "voids")
    limit: int = 5000  # The summaries add up the invoices below it.

    @property
    def rules_text(self):
        entities = {}
        for name in self.entities:
            given = ENTITIES[name]
            *_, amount = given["columns"]
            own = {"currency": {"code": "USD"}} | given
            own |= {"max_quarantined_percent": 100, "max_shrink_percent": 100}
            if (name, "floor") in self.rules:
                own["where"] = f"{amount} >= {FLOOR}"
            if (name, "ceiling") in self.rules:
                own["columns"] = own["columns"] | {amount: {"type": "money", "max": CEILING}}
            if (name, "voids") in self.rules:
                own["deleted_when"] = "total = 0 or total between 400 and 600"
            entities[name] = own
        return yaml.safe_dump({"source": "firm", "entities": entities}, sort_keys=False)

    def counted(self, entity):
        replaced = {each.supersedes for each in self.deliveries}
        return [
            each
            for each in self.deliveries
            if each.entity == entity and each not in replaced
            if ("retire", each, None) not in self.decided
            if not (entity == "bank" and each.repeats) or ("release", each, None) in self.decided
        ]

    def live(self, delivery):
        """Its rows that nobody has resolved, by the numbers that a spreadsheet gives them."""
        numbered = enumerate(delivery.rows, start=2)
        return {n: row for n, row in numbered if ("resolve", delivery, n) not in self.decided}

    def is_marker(self, row):
        voids = ("invoice", "voids") in self.rules
        return bool(row.edit) and (row.amount == 0 or (voids and 400 <= row.amount <= 600))

    def is_excluded(self, entity, row):
        return (entity, "floor") in self.rules and row.amount < FLOOR

    def is_bad(self, entity, row):
        return (entity, "ceiling") in self.rules and row.amount > CEILING

    def newest(self, entity):
        """Each key's or line's last word, which may be a delete marker or excluded."""
        if entity in SNAPSHOTS:
            return self._snapshot(entity)
        if entity in LINES:
            return self._lines(entity)
        newest = {}
        for (key, _), rows in sorted(self.versions(entity).items()):
            if len(rows) == 1:
                (newest[key],) = rows
        return newest

    def versions(self, entity):
        """The different sound rows of each key and version. Two are a conflict."""
        versions = defaultdict(set)
        for delivery in self.counted(entity):
            for row in self.live(delivery).values():
                if not self.is_bad(entity, row):
                    versions[row.key, row.edit].add(row)
        return versions

    def _lines(self, entity):
        lines = {}
        for delivery in self.counted(entity):
            first, repeats = delivery, Counter()
            while first.supersedes:
                first = first.supersedes
            for row in (row for row in delivery.rows if not self.is_bad(entity, row)):
                repeats[row] += 1
                lines[row, repeats[row], entity == "bank" and first.id] = row
        return lines

    def _snapshot(self, entity):
        state = {}
        for delivery in sorted(self.counted(entity), key=lambda each: each.as_of):
            if entity == "loan" or delivery.as_of < END:
                rows = (state.get(r.key) if self.is_bad(entity, r) else r for r in delivery.rows)
                state = {row.key: row for row in rows if row}
        return state

    def current(self, entity):
        rows = self.newest(entity).items()
        return {k: r for k, r in rows if not (self.is_marker(r) or self.is_excluded(entity, r))}

    def is_within(self, entity, row):
        if entity == "fee":
            parent = self.current("invoice").get(row.invoice)
            return bool(parent) and self.is_within("invoice", parent)
        time = row.time.astimezone(ZONE) if entity == "invoice" else row.time
        return time is None or f"{time:%Y-%m}" == PERIOD

    def amounts(self):
        """What each key adds to each figure, by (entity, table, column, currency) and key."""
        amounts = defaultdict(dict)
        for entity, given in ENTITIES.items():
            *_, amount = given["columns"]
            for key, row in self.current(entity).items():
                mirrored = ["silver.balance_history" if entity == "balance" else f"silver.{entity}"]
                summed = []
                if entity == "invoice" and self.has_models:
                    mirrored += ["gold.fct_invoice"]
                    summed = ["gold.daily", "gold.monthly"] * (row.amount < self.limit)
                for table in (*mirrored, *summed) if self.is_within(entity, row) else ():
                    column = amount if table in mirrored else "billed"
                    amounts[entity, table, column, row.currency][key] = row.amount
                    if table in mirrored:
                        amounts[entity, table, "rows", None][key] = Decimal(1)
        return amounts

    def figures(self):
        return {name[1:]: sum(by_key.values()) for name, by_key in self.amounts().items()}

    def copy(self):
        return replace(
            self, deliveries=[*self.deliveries], decided={*self.decided}, rules={*self.rules}
        )
