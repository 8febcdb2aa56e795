"""One seed: deliveries and decisions go to the product and to the model, run by run."""

import json
import random
from collections import Counter
from itertools import pairwise

from tests.e2e.model.comparison import actual, differences, expected
from tests.e2e.model.entities import ENTITIES
from tests.e2e.model.histories import dirty_deliveries
from tests.e2e.model.silver import Lake, silver
from tests.lakehouse import Lakehouse

HISTORIES, RUNS = 400, 5
COLUMNS = {entity.name: list(entity.columns) for entity in ENTITIES}
RUNGS = {"source_to_file", "file_to_bronze", "bronze_to_silver"}


class DisagreementError(AssertionError):
    pass


class Trial:
    def __init__(self, root, seed, runs=RUNS):
        rules = {"source": "s", "entities": {e.name: e.declared() for e in ENTITIES}}
        self.house = Lakehouse(root, json.dumps(rules))
        self.seed, self.runs, self.chance = seed, runs, random.Random(seed)
        self.lake, self.tables, self.expected = Lake(), {}, {}
        self.counts = Counter(histories=HISTORIES)

    def play(self):
        arrivals = self.arrivals = dirty_deliveries(self.chance, ENTITIES, HISTORIES)
        cuts = sorted(self.chance.sample(range(8, len(arrivals)), self.runs - 1))
        for start, end in pairwise([0, *cuts, len(arrivals)]):
            if start:
                self.decide()
            for delivery in arrivals[start:end]:
                self.deliver(delivery)
            self.run()
        while self.offenders:
            self.retire(*self.offenders[-1])
            self.run()
        self.require_green(self.house.weir("reconcile", "--json").json)
        return self

    @property
    def offenders(self):
        """Those of the first entity that fails a gate, whose children were not judged."""
        failing = [(name, table) for name, table in self.tables.items() if table.offenders]
        return [(name, each) for name, table in failing[:1] for each in sorted(table.offenders)]

    def deliver(self, delivery):
        self.lake.deliveries.append(delivery)
        files = {
            name: "".join(",".join(cells) + "\n" for cells in [COLUMNS[delivery.entity], *records])
            for name, records in delivery.files.items()
        }
        fields = {"supersedes": delivery.supersedes} if delivery.supersedes else {}
        manifest = self.house.drop(
            delivery.entity, delivery.id, files, as_of=delivery.as_of.isoformat(), **fields
        )
        others = [each.id for each in self.arrivals if each.entity == delivery.entity]
        self.house.release_in_advance(manifest, others)

    def decide(self):
        for name in COLUMNS:
            if quarantined := self.expected.get(f"quarantine.{name}"):
                self.resolve(name, quarantined)
        if self.offenders and self.chance.random() < 0.7:
            self.retire(*self.offenders[-1])
        retired = self.lake.retired | {(d.entity, d.supersedes) for d in self.lake.deliveries}
        delivery = self.chance.choice(self.lake.deliveries)
        if (delivery.entity, delivery.id) not in retired:
            self.retire(delivery.entity, delivery.id)

    def resolve(self, entity, quarantined):
        """A file's rows with one reason: so often just one side of a conflict."""
        if not (left := [r for r in quarantined if (entity, r[:3]) not in self.lake.resolved]):
            return
        delivery, file, _, reason = self.chance.choice(left)
        rows = [row for row in left if (*row[:2], row[3]) == (delivery, file, reason)]
        self.lake.resolved |= {(entity, row[:3]) for row in rows}
        filters = ("--delivery", delivery, "--file", file, "--cause", reason, "--all")
        self.record("quarantine", "resolve", entity, *filters)
        self.counts["rows resolved"] += len(rows)

    def retire(self, entity, delivery):
        self.lake.retired.add((entity, delivery))
        self.record("delivery", "retire", entity, delivery)
        self.counts["deliveries retired"] += 1

    def record(self, *decision):
        said = self.house.weir(*decision, "--reason", "at random", "--yes")
        assert said.status == 0, f"seed {self.seed}: {said.err}"

    def run(self):
        self.counts["runs"] += 1
        said = self.house.weir("run", "--json", "--debug")
        self.tables = silver(ENTITIES, self.lake)
        self.expected = expected(ENTITIES, self.tables, self.expected)
        self.compare()
        if self.offenders:
            self.counts["runs with a failed gate"] += 1
            failed = {
                g["model"] for g in said.json["gates"] if g["severity"] == "error" and g["failing"]
            }
            if said.status != 1 or self.offenders[0][0] not in failed:
                self.disagree(f"{self.offenders} should fail a gate: {said.json['problems']}")
        else:
            self.require_green(said.json)
            self.require_warnings(said.json["gates"])

    def compare(self):
        found = differences(self.expected, actual(ENTITIES, self.house, self.expected))
        if found:
            self.disagree(f"{len(found)} rows differ", *map(self.described, found[:10]))
        self.counts["rows compared"] += sum(map(len, self.expected.values()))

    def require_green(self, current_state):
        """But for the dirt, which is far above the limit on purpose."""
        results = self.house.rows(
            "select distinct rung, status from ops.reconciliation_results "
            "where run_id = (select max_by(run_id, recorded_at) from ops.reconciliation_results) "
            "and cause is distinct from 'MUCH_QUARANTINED'"
        )
        green = {rung for rung, status in results if status in ("PASS", "EXPLAINED")}
        others = {rung for rung, status in results if status not in ("PASS", "EXPLAINED")}
        causes = {problem["cause"] for problem in current_state["problems"]}
        if causes - {"MUCH_QUARANTINED"} or not green - others >= RUNGS:
            self.disagree(
                f"the ladder is not green: {results}", *map(str, current_state["problems"])
            )

    def require_warnings(self, gates):
        warned = {gate["model"]: gate["failing"] for gate in gates if "_in_" in gate["name"]}
        keeping = [e.name for e in ENTITIES if any(p.missing == "keep" for p in e.parents)]
        orphans = {name: len(self.tables[name].kept_orphans) for name in keeping}
        if warned != orphans:
            self.disagree(f"the model keeps {orphans} orphans, and the product warns of {warned}")

    def described(self, difference):
        table, (delivery, file, row), side, values = difference
        sent = {(each.entity, each.id): each.files for each in self.lake.deliveries}
        cells = ",".join(sent[table.partition(".")[2], delivery][file][row - 2])
        shown = ", ".join(map(str, values))
        return f"{table}, {delivery}/{file} row {row} [{cells}]: only the {side} has {shown}"

    def disagree(self, *lines):
        replay = (
            f"Replay: python -m tests.e2e.model --seed {self.seed} --runs {self.runs} --keep DIR"
        )
        raise DisagreementError("\n".join([f"After run {self.counts['runs']}:", *lines, replay]))
