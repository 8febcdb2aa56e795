"""One project on two engines. What is done to it on DuckDB is done to its twin as well."""

import shutil
from collections import Counter
from dataclasses import dataclass, field

from lakeweir.cli.session import Session
from lakeweir.core import chain
from lakeweir.core.decisions import list_decisions
from lakeweir.guard.spend_report import NO_BUDGET
from lakeweir.outputs.report.figures import gather
from lakeweir.pipeline.export import export_as_checked
from lakeweir.pipeline.health import read_health
from lakeweir.pipeline.state.history import read_current_state
from lakeweir.reconcile.explain.select import explain_checks
from tests.e2e.parity.twin import Twin, amid_a_backlog
from tests.lakehouse import LINEAGE_OF_THE_RUN, Lakehouse

# What models read from, and the records of each engine's own runs.
_LEFT_OUT = ("bronze", "batch", "seeds", "staging", "ops")


@dataclass
class Compared:
    rows_of: dict = field(default_factory=dict)
    """How many rows each subject has on DuckDB."""
    differences: list = field(default_factory=list)

    def add(self, subject, on_duckdb, on_twin):
        ours, theirs = (Counter(map(_exactly, rows)) for rows in (on_duckdb, on_twin))
        self.rows_of[subject] = ours.total()
        for engine, alone in (("DuckDB", ours - theirs), ("the twin", theirs - ours)):
            if alone:
                examples = "; ".join(sorted(alone)[:3])
                self.differences.append(f"{subject}: {alone.total()} only on {engine}: {examples}")

    def summary(self):
        tables, rows = Counter(), Counter()
        for subject, count in self.rows_of.items():
            schema, is_table, _ = subject.partition(".")
            tables[schema] += bool(is_table)
            rows[schema] += count
        counts = (
            f"{name} {count:,}" + (f" in {tables[name]}" if tables[name] else "")
            for name, count in rows.items()
            if count
        )
        return f"{len(self.differences)} differences; {', '.join(counts)}"


class Pair(Lakehouse):
    def __init__(self, engine, root, *project):
        super().__init__(root, *project)
        self.twin = Twin(engine, self.root.with_name(f"{self.root.name}-twin"))
        self.runs = []
        """How the engines compared after each run."""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.twin.close()

    def run(self, *arguments, status=0):
        self._send_to_twin()
        report = super().run(*arguments, status=status)
        as_of = read_current_state(Session(self.root).lake).as_of
        self.twin.run(as_of=as_of, full_refresh="--full-refresh" in arguments)
        self.runs.append(self._compare())
        return report

    def run_amid_a_backlog(self, as_of):
        self._send_to_twin()
        for open_pipeline in (Session(self.root).pipeline, self.twin.pipeline):
            with open_pipeline() as pipeline:
                amid_a_backlog(pipeline).run(as_of=as_of)
        self.runs.append(self._compare())

    def reports(self):
        laptop, compared = Session(self.root), Compared()
        with laptop.pipeline() as ours, self.twin.pipeline() as theirs:
            compared.add("explanations", _explained(ours), _explained(theirs))
            compared.add("exported files", _exported(ours), _exported(theirs))
            compared.add("the report's figures", _reported(ours), _reported(theirs))
        return compared

    def _send_to_twin(self):
        root = self.twin.layout.root
        for folder in ("rules", "catalog", "dbt", "landing"):
            shutil.rmtree(root / folder, ignore_errors=True)
            if (self.root / folder).exists():
                shutil.copytree(self.root / folder, root / folder)
        shutil.copy(self.root / "weir.yml", root)
        ours, theirs = Session(self.root).lake, Session(root).lake
        new = [entry.path for entry in list_decisions(ours) if not theirs.stat(entry.path)]
        chain.append(theirs, lambda: {path: chain.read_document(ours, path) for path in new})

    def _compare(self):
        laptop, compared = Session(self.root), Compared()
        with laptop.reader() as duckdb, self.twin.warehouse() as databricks:
            ours, theirs = _columns(duckdb), _columns(databricks)
            for table in sorted(ours.keys() | theirs.keys()):
                if ours.get(table) != theirs.get(table):
                    why = f"has the columns {ours.get(table)} and {theirs.get(table)}"
                    compared.differences.append(f"{table} {why}")
                    continue
                rows = (row.values() for row in duckdb.query(_select(duckdb, table, ours[table])))
                compared.add(table, rows, self.twin.rows(_select(databricks, table, ours[table])))
        statuses = read_current_state(laptop.lake), read_current_state(self.twin.lake)
        compared.add("gates", *(current_state.gates for current_state in statuses))
        compared.add("checks", *(current_state.ladder for current_state in statuses))
        failed = ([(s.step, s.status, s.detail) for s in each.unbuilt] for each in statuses)
        compared.add("unbuilt models", *failed)
        return compared


def _columns(warehouse):
    return {
        table: [
            name for name in columns if name not in LINEAGE_OF_THE_RUN and not _is_hash(table, name)
        ]
        for table, columns in warehouse.tables().items()
        if table.partition(".")[0] not in _LEFT_OUT or table == "ops.reconciliation_breaks"
    }


def _is_hash(table, column):
    """Each engine has its own."""
    return table.endswith("__items") and column == "owner"


def _select(warehouse, table, columns):
    relation = ".".join(map(warehouse.dialect.quote, table.split(".")))
    return f"select {', '.join(map(warehouse.dialect.quote, columns))} from {relation}"


def _exported(pipeline):
    exported = export_as_checked(pipeline, pipeline.project.layout.export, silver=False)
    checks = {result.check_name: result for result in read_current_state(pipeline.lake).ladder}
    return [(t.file, t.rows, t.totals, checks[f"export:{t.file}"]) for t in exported.tables]


def _explained(pipeline):
    """Each check that has news and one more on each rung, with all of their items."""
    current_state = read_current_state(pipeline.lake)
    last_of_rung = {result.rung: result for result in current_state.ladder}.values()
    checks = [r for r in current_state.ladder if r.status != "PASS" or r in last_of_rung]
    given = pipeline.project, pipeline.lake, pipeline.warehouse, current_state.models, checks
    return list(explain_checks(*given, day=None, limit=1000))


def _reported(pipeline):
    """But for what names a run, a time or an engine's types."""
    health = read_health(pipeline.landing, pipeline.lake, pipeline.clock())
    report = gather(pipeline.project, pipeline.lake, pipeline.warehouse, health, NO_BUDGET)
    parts = report.ladder, report.accounting, report.summaries, report.quarantine, *report.ages
    return [(part,) for part in (*parts, *report.bridges.shown, *report.breaks.shown)]


def _exactly(row):
    """As text, so that 1, 1.0 and 1.00 differ, as they do to whoever reads a report."""
    if hasattr(row, "model_dump_json"):
        return row.model_dump_json()
    return repr(tuple(row))
