"""The random things that happen to a firm after a close. Each is done to Lakeweir and the model."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import count
from random import Random

from tests.e2e.periods.firm import END, LINES, SNAPSHOTS, ZONE, Delivery, Firm, Row

_START = datetime(2026, 1, 1, tzinfo=ZONE)
_EDGES = [edge - timedelta(seconds=s) for edge in (_START, END) for s in (0, 1)]
_ALWAYS = ("late", "supersede", "retire", "undo", "undo", "rule")
KINDS = {
    "invoice": (*_ALWAYS, "amend", "amend", "repeat", "conflict", "resolve", "resolve"),
    "fee": (*_ALWAYS, "repeat", "conflict", "resolve", "resolve"),
    "bank": (*_ALWAYS, "repeat", "release", "release"),
    "card": (*_ALWAYS, "repeat", "repeat"),
    "balance": (*_ALWAYS, "late"),
    "loan": (*_ALWAYS, "late"),
}


@dataclass
class Changes:
    """A method for each kind of change. It returns something true if the change was possible."""

    firm: Firm
    desk: object
    random: Random
    _numbers: count = field(default_factory=lambda: count(1))
    _decisions: dict = field(default_factory=dict)

    def begin(self):
        self.desk.write("rules/rules.yml", self.firm.rules_text)
        for entity in self.firm.entities * 2:
            self.late(entity)
        self.amend("invoice")
        for entity in ("invoice", "bank", "card"):
            self.repeat(entity)
        self.conflict(self.random.choice(("invoice", "fee")))

    def make_one(self, entity):
        kinds = KINDS[entity] + ("model",) * 3 * (entity == "invoice" and self.firm.has_models)
        shuffled = self.random.sample(kinds, len(kinds))
        return next(kind for kind in shuffled if getattr(self, kind)(entity))

    def late(self, entity):
        if entity not in SNAPSHOTS:
            return self._send(entity, [self._row(entity) for _ in range(self.random.randint(3, 6))])
        earlier = self._any(self.firm.counted(entity))
        rows = self._edited(entity, earlier.rows) if earlier else []
        rows = rows or [self._row(entity) for _ in range(5)]
        taken = {each.as_of for each in self.firm.deliveries if each.entity == entity}
        times = [END + timedelta(hours=hours) for hours in range(-60, 20)]
        return self._send(entity, rows, as_of=self._any([t for t in times if t not in taken]))

    def amend(self, entity):
        known = {row.key: row for each in self._all(entity) for row in each.rows}
        rows = [
            self._changed(entity, row)._replace(edit=next(self._numbers))
            for row in self.random.sample(list(known.values()), 5)
        ]
        return self._send(entity, [rows[0]._replace(amount=Decimal("0.00")), *rows[1:]])

    def supersede(self, entity):
        old = self._any([each for each in self.firm.counted(entity) if self._stands_alone(each)])
        return old and self._send(
            entity, self._edited(entity, old.rows), as_of=old.as_of, supersedes=old
        )

    def repeat(self, entity):
        """The same rows come again. A card's statement has grown by a line."""
        old = self._any([each for each in self.firm.counted(entity) if self._stands_alone(each)])
        if old and entity == "card":
            day = max(row.time for row in old.rows) + timedelta(days=1)
            rows = [*old.rows, self._row(entity)._replace(time=day)]
            return self._send(entity, rows, repeats=old)
        return old and self._send(entity, old.rows, repeats=old)

    def conflict(self, entity):
        rows = [row for row in self.firm.current(entity).values() if 200 < row.amount < 390]
        row = self._any([r for r in rows if len(self.firm.versions(entity)[r.key, r.edit]) == 1])
        return row and self._send(entity, [row._replace(amount=row.amount + 1), self._row(entity)])

    def retire(self, entity):
        # A bank's file that came twice would simply count in the place of its twin.
        counted = [
            d for d in self.firm.counted(entity) if entity != "bank" or self._stands_alone(d)
        ]
        delivery = counted[1:] and self._any(counted)
        return delivery and self._decide("retire", delivery)

    def release(self, entity):
        counted = self.firm.counted(entity)
        copy = self._any([d for d in self._all(entity) if d.repeats and d not in counted])
        return copy and self._decide("release", copy)

    def resolve(self, entity):
        versions = self.firm.versions(entity)
        found = [
            (delivery, number)
            for delivery in self.firm.counted(entity)
            for number, row in self.firm.live(delivery).items()
            if self.firm.is_bad(entity, row) or len(versions[row.key, row.edit]) > 1
        ]
        return found and self._decide("resolve", *self._any(found))

    def undo(self, entity):
        decision = self._any([each for each in self._decisions if each[1].entity == entity])
        if decision:
            self.firm.decided.remove(decision)
            self.desk.decide("decision", "undo", self._decisions.pop(decision))
        return decision

    def rule(self, entity):
        rules = ("floor", "ceiling", *["voids"] * (entity == "invoice"))
        self.firm.rules ^= {(entity, self._any(rules))}
        return self.desk.write("rules/rules.yml", self.firm.rules_text)

    def model(self, _):
        old = self.firm.limit
        self.firm.limit = self._any([limit for limit in (300, 700, 5000) if limit != old])
        for path in ("dbt/models/daily.sql", "dbt/models/models.yml"):
            self.desk.edit(path, f"< {old}", f"< {self.firm.limit}")
        return True

    def _decide(self, action, delivery, row=None):
        words = "delivery", action, delivery.entity, delivery.id
        if row:
            words = "quarantine", action, delivery.entity, "--delivery", delivery.id, "--row", row
        self.firm.decided.add((action, delivery, row))
        self._decisions[action, delivery, row] = self.desk.decide(*words)
        return True

    def _send(self, entity, rows, **fields):
        # Ids are in no order, since a tie between two copies of a row goes by them.
        name = f"{self._any('abcxyz')}{next(self._numbers)}"
        self.firm.deliveries.append(delivery := Delivery(entity, name, rows, **fields))
        self.desk.send(delivery)
        return True

    def _row(self, entity):
        row = Row(f"k{next(self._numbers)}", self._amount())
        if entity == "invoice":
            return row._replace(
                time=self._time(), edit=1, currency=self._any(("USD", "USD", "EUR"))
            )
        if entity == "fee":
            invoices = [row.key for each in self._all("invoice") for row in each.rows]
            return row._replace(invoice=self._any(invoices))
        return row if entity == "balance" else row._replace(time=self._day())

    def _changed(self, entity, row):
        other = self._row(entity)
        fields = self.random.sample(("amount", "time", "time", "currency", "invoice"), 3)
        return row._replace(**{name: getattr(other, name) for name in fields})

    def _edited(self, entity, rows):
        """Of these rows, some stay, some change and some go. One is added, and a line twice."""
        edited = [self._row(entity)] * (2 if entity in LINES else 1)
        for row in rows:
            # An event that another delivery also has would only conflict with that one.
            shared = (r for d in self._all(entity) for r in d.rows if r.key == row.key)
            is_free = entity in SNAPSHOTS or (row.amount and len(list(shared)) == 1)
            edited += self._any(
                ([], [row], [row], *[[self._changed(entity, row)]] * 2 * bool(is_free))
            )
        return edited

    def _stands_alone(self, delivery):
        return not delivery.repeats and all(d.repeats is not delivery for d in self.firm.deliveries)

    def _all(self, entity):
        return [each for each in self.firm.deliveries if each.entity == entity]

    def _amount(self):
        return Decimal(self.random.randrange(2000, 100_000)).scaleb(-2)

    def _time(self):
        inside = _START + timedelta(minutes=self.random.randrange(-5000, 55_000))
        return self._any((inside, self._any(_EDGES))).astimezone(UTC)

    def _day(self) -> date:
        return self._time().astimezone(ZONE).date()

    def _any(self, choices):
        return self.random.choice(choices) if choices else None
