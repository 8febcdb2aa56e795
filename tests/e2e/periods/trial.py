"""One seed: a close, then rounds of changes, with every promise checked after each round."""

from collections import Counter, defaultdict
from decimal import Decimal
from random import Random

from tests.e2e.periods.changes import Changes
from tests.e2e.periods.firm import ENTITIES, LINES, PERIOD, Firm
from tests.integration.periods.books import MODELS

ROUNDS = 8
_DELIVERED = {"LATE_ROWS", "CORRECTED", "MOVED_IN", "MOVED_OUT"}
_CAUSES = {
    "retire": "RETIRED_DELIVERY",
    "rule": "RULES_CHANGED",
    "model": "MODELS_CHANGED",
} | dict.fromkeys(("release", "resolve", "undo"), "DECISION")


class Trial:
    """A round changes several entities, but each only once, and never a parent with its child."""

    def __init__(self, desk, seed, rounds=ROUNDS, *, has_models=False, entities=tuple(ENTITIES)):
        self.desk, self.rounds, self.random = desk, rounds, Random(seed)
        self.firm, self.counts, self.log = Firm(has_models, entities), Counter(), []
        self.changes = Changes(self.firm, desk, self.random)
        self.closes, self.kept = [], {}

    def play(self, *, is_short=False):
        """A short trial leaves out what reads everything again: the reconciles and the rebuild."""
        for path, text in MODELS.items() if self.firm.has_models else ():
            self.desk.write(path, text)
        self.changes.begin()
        self._require_problems("run", is_red=False)
        self._close()
        for left in reversed(range(self.rounds)):
            names = [self.random.choice(("invoice", "invoice", "fee")), *list(ENTITIES)[2:]]
            names = [name for name in names if name in self.firm.entities]
            self.since.append({name: self.changes.make_one(name) for name in names})
            self.log.append(self.since[-1])
            bridge = self._check()
            if not is_short:
                self._require_same_afresh()
            if left and self.random.random() < 0.6:
                self._close()
            elif self._is_red() and self.random.random() < 0.6:
                self.desk.decide("period", "acknowledge", PERIOD)
                self.acknowledged.append(self.firm.figures())
                self.counts["acknowledgements"] += 1
                assert self.desk.weir("period", "list").json[0]["state"] == "acknowledged"
        return self if is_short else self._rebuild(bridge)

    def _rebuild(self, bridge):
        first = self._bridge(1)
        self.desk.lose_the_tables()
        self._require_problems("run", is_red=self._is_red())
        assert (self._bridge(len(self.closes)), self._bridge(1)) == (bridge, first)
        return self

    def _close(self):
        closed = self.desk.weir("close", PERIOD, "--with-open-items", "--reason", "a trial", "-y")
        assert closed.status == 0, closed.out
        figures = {_name(each): Decimal(each["amount"]) for each in closed.json["figures"]}
        _require_same(figures, self.firm.figures(), "the close's figures")
        self.closes[closed.json["version"] - 1 :] = [self.firm.copy()]
        self.since, self.acknowledged = [], []
        self.log.append("close")
        self.counts["closes"] += 1
        self._require_kept()

    def _check(self):
        self._require_problems("run", is_red=self._is_red())
        bridge = self._bridge(len(self.closes))
        for figure in bridge:
            self._require_possible_causes(figure)
        if len(self.since) == 1:
            self._require_exact_causes(bridge)
        listed = self.desk.weir("period", "list").json
        now = {_name(each): Decimal(each["now"]) for each in listed[0]["changes"]}
        moved = {_name(f): Decimal(f["now"]) for f in bridge if f["now"] != f["reported"]}
        _require_same(now, moved, "what the run says has changed")
        self._require_kept()
        self.counts["changes"] += len(self.since[-1])
        return bridge

    def _require_same_afresh(self):
        listed = self.desk.weir("period", "list").json
        self._require_problems("reconcile", is_red=self._is_red())
        assert self.desk.weir("period", "list").json == listed, "a reconcile finds other figures"

    def _is_red(self):
        return self.firm.figures() not in (self.closes[-1].figures(), *self.acknowledged)

    def _require_problems(self, command, *, is_red):
        said = self.desk.weir(command, *["--yes"] * bool(self.desk.options))
        causes = [each["cause"] for each in said.json["problems"]]
        assert said.status == bool(causes)
        # Two files that give one version of a key different values are a problem of their own.
        versions = (rows for e in ("invoice", "fee") for rows in self.firm.versions(e).values())
        expected = {"CONFLICTING_EXPORT" for rows in versions if len(rows) > 1}
        found = [cause for cause in causes if cause not in expected]
        assert found == ["PERIOD_CHANGED"] * is_red, (command, is_red, said.json["problems"])

    def _require_kept(self):
        kept = self.desk.kept_files()
        assert kept
        assert self.kept.items() <= kept.items(), "a kept file has changed"
        self.kept = kept

    def _bridge(self, version):
        """Gives a close's bridge, which must lead from the model of then to that of now."""
        bridge = self.desk.weir("changes", f"{PERIOD}-v{version}", "--limit", 999).json["figures"]
        for side, firm in ("reported", self.closes[version - 1]), ("now", self.firm):
            found = {_name(each): Decimal(each[side]) for each in bridge}
            _require_same(found, firm.figures(), f"{side} in the bridge from v{version}")
            for figure in bridge:
                for part in figure["parts"]:
                    for row in part["rows"]:
                        self._require_place(firm, figure, part["cause"], row, side)
        for figure in bridge:
            total = Decimal(figure["reported"])
            for part in figure["parts"]:
                amounts = [Decimal(row["now"]) - Decimal(row["reported"]) for row in part["rows"]]
                assert part["cause"] != "UNTRACED", figure
                assert (sum(amounts), len(amounts)) == (Decimal(part["amount"]), part["count"])
                total += sum(amounts)
            assert total == Decimal(figure["now"]), figure
        return bridge

    def _require_place(self, firm, figure, cause, listed, side):
        """The row of the file that it names must have that key and that amount."""
        place, amount, entity = listed[f"{side}_from"], Decimal(listed[side]), _entity(figure)
        # A row that has left the figure leads to the row that took it out, if one did.
        is_taken_out = side == "now" and not amount and cause in ("MOVED_OUT", "CORRECTED")
        if not (is_taken_out and cause == "CORRECTED"):
            assert bool(place) == (bool(amount) or is_taken_out), listed
        if place:
            key = listed["key"]
            is_own = any(d.id == place["delivery"] for d in firm.counted(entity))
            if is_taken_out and entity == "fee" and not is_own:
                entity, key = "invoice", firm.current("fee")[key].invoice
            (delivery,) = (d for d in firm.counted(entity) if d.id == place["delivery"])
            row = firm.live(delivery)[place["row"]]
            assert place["file"] == f"{delivery.id}.csv"
            assert key == (None if entity in LINES else row.key), listed
            held = (1, None) if figure["column"] == "rows" else (row.amount, row.currency)
            assert is_taken_out or (amount, figure["currency"]) == held, listed
            self.counts["rows traced"] += 1

    def _require_possible_causes(self, figure):
        """However many changes there were, a cause must be that of one of them."""
        entity, possible = _entity(figure), set()
        for kinds in self.since:
            if kind := kinds.get(entity) or (entity == "fee" and kinds["invoice"]):
                possible |= {_CAUSES[kind]} if kind in _CAUSES else _DELIVERED
        if {"RULES_CHANGED", "MODELS_CHANGED"} <= possible:
            possible.add("RULES_AND_MODELS_CHANGED")
        assert {part["cause"] for part in figure["parts"]} <= possible, (figure, possible)

    def _require_exact_causes(self, bridge):
        was, now, expected = self.closes[-1].amounts(), self.firm.amounts(), defaultdict(Decimal)
        vague = set()
        for name in {*was, *now}:
            for key in {*was[name], *now[name]}:
                if difference := now[name].get(key, 0) - was[name].get(key, 0):
                    changed = self._changed_row(name[0], key)
                    cause = self._cause(*changed)
                    expected[*name[1:], cause] += difference
                    if cause in _DELIVERED and self._has_quarantined_row(*changed):
                        vague.add(name[1])
        found = {(*_name(f), p["cause"]): Decimal(p["amount"]) for f in bridge for p in f["parts"]}
        self.counts.update(name[-1] for name in found)
        _require_same(_blurred(found, vague), _blurred(expected, vague), "the parts")

    def _changed_row(self, entity, key):
        """A fee that no change touched has the cause of its invoice."""
        if entity in self.since[0]:
            return entity, key
        return "invoice", self.firm.current(entity)[key].invoice

    def _cause(self, entity, key):
        (kinds,), before, after = self.since, self.closes[-1], self.firm
        if kinds[entity] in _CAUSES:
            return _CAUSES[kinds[entity]]
        old, new = before.newest(entity).get(key), after.newest(entity).get(key)
        if old is None:
            return "CORRECTED" if kinds[entity] == "supersede" else "LATE_ROWS"
        was_in, is_in = before.is_within(entity, old), new and after.is_within(entity, new)
        if (
            new is None
            or was_in == is_in
            or (after.is_marker(new) and not after.is_excluded(entity, new))
        ):
            return "CORRECTED"
        return "MOVED_IN" if is_in else "MOVED_OUT"

    def _has_quarantined_row(self, entity, key):
        """Then it is open whether a delivery added the key, corrected it or moved it."""
        rows = {
            r for d in self.firm.deliveries if d.entity == entity for r in d.rows if r.key == key
        }
        versions = (rows for (k, _), rows in self.closes[-1].versions(entity).items() if k == key)
        conflicts = entity in ("invoice", "fee") and (
            self.since[0][entity] == "conflict" or any(len(each) > 1 for each in versions)
        )
        return conflicts or any(self.firm.is_bad(entity, row) for row in rows)


def _blurred(parts, tables):
    """In these tables, the causes that a delivery can have are taken as one."""
    blurred = defaultdict(Decimal)
    for (*name, cause), amount in parts.items():
        blurred[*name, "delivered" if name[0] in tables and cause in _DELIVERED else cause] += (
            amount
        )
    return blurred


def _name(figure):
    return figure["table"], figure["column"], figure["currency"]


def _entity(figure):
    schema, _, name = figure["table"].partition(".")
    return name.removesuffix("_history") if schema == "silver" else "invoice"


def _require_same(found, expected, what):
    pairs = {name: (found.get(name, 0), expected.get(name, 0)) for name in {*found, *expected}}
    wrong = [f"{name} is {a}, and not {b}" for name, (a, b) in pairs.items() if a != b]
    assert not wrong, f"{what}: {'; '.join(sorted(wrong))}"
