"""What Lumen Ridge costs in the cloud: job starts and statements, counted on the stand-ins."""

import argparse
import json
import logging
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

from benchmarks.measure import workspace
from lakeweir.cloud.runs.backlog import Backlog
from lakeweir.core.causes import Cause
from lakeweir.core.records import read_entry
from lakeweir.pipeline.state.history import RUNS, Run, read_current_state
from tests.dbt_shortcuts import take_shortcuts
from tests.integration.cloud.harness import CATALOG, LAKE_URL, Cloud, Services
from tests.integration.cloud.job_runner import JobRunner
from tests.lakehouse import Lakehouse, weir
from tests.standins.databricks.warehouse_catalog import Catalog
from tests.standins.engine import Engine

_LAST_DAY, _ONE_DELIVERY = "2026-06-03", "payment/2026-06-03"
_STEPS = ("land", "plan", "build", "reconcile", "export")
_KINDS = {
    "comments and tags": r"^(comment on|alter (table|view))",
    "listings and describes": r"^(describe|show)|information_schema",
    "creates and drops": r"^(create|drop)",
    "copies and changes": r"^(copy|insert|merge|update|delete)",
    "queries": "",
}


@dataclass(frozen=True)
class Sent:
    step: str
    kind: str
    sql: str


@dataclass(frozen=True)
class Cost:
    job_starts: int
    statements: list[Sent]


class _Timed(list[tuple[datetime, str]]):
    """Takes the place of the stand-in's list of statements."""

    def append(self, sql: str) -> None:
        super().append((datetime.now(UTC), sql))


def load(cloud: Cloud, job: JobRunner, landing: Path, deliveries: list[str]) -> Cost:
    """Delivers, and lets the timer start the job until nothing waits."""
    for delivery in deliveries:
        files = sorted((landing / delivery).iterdir(), key=lambda file: "manifest" in file.name)
        cloud.handle(*[cloud.upload(f"{delivery}/{f.name}", f.read_bytes()) for f in files])
    cloud.warehouse.statements = sent = _Timed()
    starts = len(cloud.jobs.runs)
    cloud.launcher().tick()
    while cloud.jobs.runs[-1].ending is None:
        if (ending := job.finish())["code"] != "SUCCESS":
            raise SystemExit(f"The job failed: {ending['message']}")
        cloud.launcher().tick()
    if Backlog.read(cloud.lake).deliveries:
        raise SystemExit("The job left deliveries waiting.")
    for result in read_current_state(cloud.lake).ladder:
        if result.cause == Cause.QUERY_FAILED:
            print(f"Sail could not run {result.check_name}: {result.detail}", file=sys.stderr)
    runs = [read_entry(cloud.lake, entry, Run) for entry in cloud.lake.list(RUNS)]
    statements = [Sent(_step_at(at, runs), _kind_of(sql), sql) for at, sql in sent]
    return Cost(len(cloud.jobs.runs) - starts, statements)


def _step_at(moment: datetime, runs: list[Run]) -> str:
    for step in (step for run in runs for step in run.steps if step.step in _STEPS):
        if timedelta() <= moment - step.started_at <= timedelta(seconds=step.seconds):
            return step.step
    return "records and catalog"


def _kind_of(sql: str) -> str:
    bare = re.sub(r"(?s)/\*.*?\*/|--[^\n]*", "", sql).strip().lower()
    return next(kind for kind, pattern in _KINDS.items() if re.search(pattern, bare))


def costs(folder: Path, services: Services, engine: Engine) -> Iterator[tuple[str, Cost]]:
    root = folder / "project"
    weir("init", root, "--example", "lumen-ridge")
    Lakehouse(root).weir("generate", "--rows", "3000", "--days", "3")
    settings = yaml.safe_load((root / "weir.yml").read_text())
    del settings["budget"]  # A budget adds one statement to a run, and needs a bill to read.
    (root / "weir.yml").write_text(yaml.safe_dump(settings | {"environments": {}}))
    landing = (root / "landing").rename(folder / "generated")
    every = sorted(path.relative_to(landing).as_posix() for path in landing.glob("[a-z]*/*"))
    last_day = [delivery for delivery in every if _LAST_DAY in delivery]
    batches = {
        "first load": [delivery for delivery in every if delivery not in last_day],
        "one day": [delivery for delivery in last_day if delivery != _ONE_DELIVERY],
        "one delivery": [_ONE_DELIVERY],
    }
    with closing(Cloud(root, services, engine)) as cloud:
        cloud.configure(batch={"minutes": 0})
        job = JobRunner(cloud)
        for name, deliveries in batches.items():
            yield name, load(cloud, job, landing, deliveries)
        # As after a teardown: the lake is all that is left.
        cloud.warehouse.catalog = Catalog(engine, CATALOG, LAKE_URL, cloud.lake)
        cloud.change_generation(number=2)
        yield "rebuild", load(cloud, job, landing, [])


def show(measured: dict[str, Cost]) -> None:
    steps = [Counter(sent.step for sent in cost.statements) for cost in measured.values()]
    kinds = [Counter(sent.kind for sent in cost.statements) for cost in measured.values()]
    lines = {
        "": list(measured),
        "job starts": [cost.job_starts for cost in measured.values()],
        "statements": [len(cost.statements) for cost in measured.values()],
        "by step": [],
        **{f"  {step}": [n[step] for n in steps] for step in (*_STEPS, "records and catalog")},
        "by kind": [],
        **{f"  {kind}": [n[kind] for n in kinds] for kind in _KINDS},
    }
    for label, figures in lines.items():
        print(f"{label:26}{''.join(f'{figure:>14}' for figure in figures)}".rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a JSON file to write every statement to")
    keep, measured = parser.parse_args().keep, {}
    take_shortcuts()
    logging.disable(logging.WARNING)
    with (
        workspace() as folder,
        Services.started(folder) as services,
        Engine.sail(folder / "sail") as engine,
    ):
        for name, cost in costs(folder, services, engine):
            measured[name] = cost
            if keep:
                keep.write_text(json.dumps({n: asdict(each) for n, each in measured.items()}))
    show(measured)


if __name__ == "__main__":
    main()
