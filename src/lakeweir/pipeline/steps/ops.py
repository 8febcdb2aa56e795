"""Copy the control records into the `ops` tables, so that a lost database loses no history."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from decimal import Decimal

import pyarrow as pa

from lakeweir.core.ports import Store, Warehouse
from lakeweir.core.records import Value, digest, read_entry
from lakeweir.ingest.ledger import DeliveryDecision, Ledger, in_force
from lakeweir.pipeline.state.history import RUNS, Run
from lakeweir.pipeline.state.rows import FLAG, NUMBER, TEXT, TIME, table_of
from lakeweir.reconcile.matching import BreakDecision, counted_once, read_applied

_STEPS, _VERSIONS = "ops.pipeline_runs", "batch.copies"
_FIGURE = pa.decimal128(38, 12)
_RUN = {"run_id": TEXT, "recorded_at": TIME}
_ATTEMPTS = dict.fromkeys(("entity", "delivery", "status", "cause", "detail"), TEXT) | {
    "recorded_at": TIME,
    "run_id": TEXT,
    "manifest_path": TEXT,
    "sender": TEXT,
}
_DECISIONS = dict.fromkeys(("action", "entity", "delivery", "reason", "decided_by"), TEXT) | {
    "decided_at": TIME
}


def refresh_ops(lake: Store, warehouse: Warehouse) -> Mapping[str, Mapping[str, str]]:
    """Bring the `ops` tables up to date from the lake. Return all of the warehouse's tables."""
    ledger = Ledger(lake)
    copies = {
        "ops.deliveries": _copied(ledger.attempts(ledger.accepted()), _ATTEMPTS),
        "ops.decisions": _decisions(lake),
        "ops.break_decisions": _break_decisions(lake),
    }
    # Steps go last: a run that is there is in the other tables too, even after a crash.
    logs = {"ops.dq_results": _gates, "ops.reconciliation_results": _ladder, _STEPS: _steps}
    existing = warehouse.tables()
    contents = _contents(warehouse, logs, existing)

    versions = {
        table: digest(rows.schema.names, rows.to_pylist()) for table, rows in copies.items()
    }
    if stale := [t for t in copies if t not in existing or contents[t] != {versions[t]}]:
        for table in stale:
            warehouse.replace_table(table, copies[table])
        warehouse.replace_table(_VERSIONS, table_of(versions.items(), copy_of=TEXT, version=TEXT))

    is_whole = all(table in existing for table in logs)
    done = {f"{RUNS}/{id_}.json" for id_ in contents[_STEPS]} if is_whole else set()
    entries = sorted(entry.path for entry in lake.list(RUNS) if entry.path not in done)
    runs = [read_entry(lake, entry, Run) for path in entries if (entry := lake.stat(path))]
    for table, rows_of in logs.items():
        write = warehouse.append if table in existing else warehouse.replace_table
        write(table, rows_of([run for run in runs if run.run_id not in contents[table]]))
    return existing if existing.keys() >= {*copies, *logs, _VERSIONS} else warehouse.tables()


def _contents(
    warehouse: Warehouse, logs: Iterable[str], existing: Container[str]
) -> defaultdict[str, set[str]]:
    """Read, in one query, the run ids in each `ops` log table and each other table's version."""
    selects = [
        f"select distinct '{log}' as copy_of, run_id as version from {log}"
        for log in logs
        if log in existing
    ]
    if _VERSIONS in existing:
        selects.append(f"select copy_of, version from {_VERSIONS}")
    contents = defaultdict(set)
    for row in warehouse.query(" union all ".join(selects)) if selects else ():
        contents[row["copy_of"]].add(row["version"])
    return contents


def _copied(records: Iterable[Value], columns: dict[str, pa.DataType]) -> pa.Table:
    return table_of(([getattr(record, name) for name in columns] for record in records), **columns)


def _decisions(lake: Store) -> pa.Table:
    # An undo is listed in place of the decision that it takes back.
    records = DeliveryDecision.read_all(lake)
    return _copied([*in_force(records), *(each for each in records if each.undoes)], _DECISIONS)


def _break_decisions(lake: Store) -> pa.Table:
    # A decision that was taken twice is listed once, and one that was withdrawn is not listed.
    records = BreakDecision.read_all(lake)
    applied = read_applied(lake, records)
    applies = {each.decision.effect: each.applies for each in applied}
    reviews = [record for record in records if record.withdraws or record.approves]
    rows = (
        (
            *(d.action, d.check, key, d.counterparty or None, _figure(amount)),
            d.write_off.currency if d.write_off else d.currency,
            *(d.reason, d.decided_by, d.decided_at, applies.get(d.effect)),
        )
        for d in (*counted_once(each.decision for each in applied), *reviews)
        for key, amount in d.items
    )
    return table_of(
        rows,
        **dict.fromkeys(("action", "check_name", "item_key", "counterparty"), TEXT),
        amount=_FIGURE,
        **dict.fromkeys(("currency", "reason", "decided_by"), TEXT),
        decided_at=TIME,
        applies=FLAG,
    )


def _steps(runs: list[Run]) -> pa.Table:
    rows = (
        (
            *(run.run_id, run.command, run.as_of, s.step, s.status, s.started_at, s.seconds),
            *(s.detail, _figure(s.estimated_cost), run.tariff and run.tariff.currency),
        )
        for run in runs
        for s in run.steps
    )
    of_run = {"run_id": TEXT, "command": TEXT, "as_of": TIME}
    of_step = {"step": TEXT, "status": TEXT, "started_at": TIME, "seconds": pa.float64()}
    return table_of(rows, **of_run, **of_step, detail=TEXT, estimated_cost=_FIGURE, currency=TEXT)


def _gates(runs: list[Run]) -> pa.Table:
    rows = (
        (
            *(run.run_id, run.steps[0].started_at, gate.model, gate.name, gate.severity),
            "FAIL" if gate.blocks else "WARN" if gate.failing else "PASS",
            *(gate.failing, gate.detail),
        )
        for run in runs
        for gate in run.gates
    )
    names = dict.fromkeys(("model", "check_name", "severity", "status"), TEXT)
    return table_of(rows, **_RUN, **names, failing=NUMBER, detail=TEXT)


def _ladder(runs: list[Run]) -> pa.Table:
    rows = (
        (
            *(run.run_id, run.steps[0].started_at, r.rung, r.check_name, r.status, r.cause),
            *(_figure(r.expected), _figure(r.actual), r.currency, r.detail),
        )
        for run in runs
        for r in run.ladder
    )
    names = dict.fromkeys(("rung", "check_name", "status", "cause"), TEXT)
    return table_of(
        rows, **_RUN, **names, expected=_FIGURE, actual=_FIGURE, currency=TEXT, detail=TEXT
    )


def _figure(value: Decimal | None) -> Decimal | None:
    """Round to the twelve places that money can have. The run's record keeps every digit."""
    return None if value is None or value.adjusted() >= 26 else Decimal(f"{value:.12f}")
