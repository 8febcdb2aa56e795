"""Each table's status in `ops.catalog`: its failing rows, and what the ladder last said of it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lakeweir.pipeline.state.history import CurrentState
from lakeweir.project.load import Project
from lakeweir.reconcile.layers import is_about_export
from lakeweir.reconcile.results import Result, Rung, Verdict, worst
from lakeweir.transform.catalog import Shape

_OF_BRONZE = (Rung.SOURCE_TO_FILE, Rung.FILE_TO_BRONZE)


@dataclass(frozen=True)
class TableStatus:
    failing_rows: int | None = None
    failure_rate: float | None = None
    status: Verdict = Verdict.NOT_CHECKED
    is_held_back: bool = False


def model_of(shape: Shape) -> str | None:
    if shape.kind == "bronze":
        return None
    return f"{shape.name}_history" if shape.kind == "history" else shape.name


def table_statuses(
    project: Project, shapes: Mapping[str, Shape], current_state: CurrentState
) -> dict[str, TableStatus]:
    results = defaultdict(list)
    for result in current_state.ladder:
        for table in _subjects(result, project, current_state, shapes):
            results[table].append(result)
    unbuilt = {step.step for step in current_state.unbuilt}
    is_partial = current_state.error or any(
        result.check_name == "backlog" for result in current_state.ladder
    )

    broken: dict[str, bool] = {}

    def is_broken(table: str) -> bool:
        # A table that disagrees with its source spoils all that is built on it.
        if table not in broken:
            own = (r for r in results[table] if r.rung != Rung.BUSINESS and not is_about_export(r))
            above = shapes[table].upstream if table in shapes else ()
            broken[table] = any(r.status == Verdict.FAIL for r in own) or any(map(is_broken, above))
        return broken[table]

    statuses = {}
    for table, shape in shapes.items():
        is_held_back = model_of(shape) in unbuilt
        verdicts = [result.status for result in results[table]]
        verdicts += [Verdict.NOT_CHECKED] if is_held_back or is_partial else []
        verdicts += [Verdict.FAIL] if is_broken(table) else []
        failing, rows = _failures(shape, current_state)
        rate = None if failing is None or (failing and not rows) else failing / (rows or 1)
        statuses[table] = TableStatus(failing, rate, worst(verdicts), is_held_back)
    return statuses


def _behind(side: str, shapes: Mapping[str, Shape]) -> Iterator[str]:
    """Yield a business check's table and, unless it is Silver or Gold, the tables it reads."""
    yield side
    if side in shapes and not side.startswith(("silver.", "gold.")):
        for table in shapes[side].upstream:
            yield from _behind(table, shapes)


def _subjects(
    result: Result, project: Project, current_state: CurrentState, shapes: Mapping[str, Shape]
) -> Iterator[str]:
    """Yield the tables that a result is about. A check of an export is about none."""
    name = result.check_name.removeprefix("landing:").partition(".")[0]
    if result.rung == Rung.BUSINESS:
        if check := project.business_checks.get(result.check_name):
            for side in (check.ours, check.theirs):
                yield from _behind(side.table.lower(), shapes)
    elif result.rung in _OF_BRONZE:
        yield f"bronze.{name}"
    elif result.rung == Rung.BRONZE_TO_SILVER:
        yield from (f"silver.{name}", f"set_aside.{name}")
    else:
        yield from (model.table.lower() for model in current_state.models if model.name == name)


def _failures(shape: Shape, current_state: CurrentState) -> tuple[int | None, int | None]:
    """Return how many rows failed and how many there are, each where it is known."""
    counts = (r for r in current_state.ladder if r.check_name == f"{shape.name}.rows")
    if shape.kind in ("bronze", "silver"):
        counted = next((r for r in counts if "quarantined" in r.terms), None)
        # While a backlog loads, the ladder counts only the last batch.
        if counted is None or any(r.check_name == "backlog" for r in current_state.ladder):
            return None, None
        return int(counted.terms["quarantined"]), int(counted.expected or 0)
    gates = [gate.failing for gate in current_state.gates if gate.model == model_of(shape)]
    if not gates or shape.kind == "set_aside":
        return None, None
    rows = next((r.expected for r in counts if r.rung == Rung.SILVER_TO_GOLD), None)
    return max(gates), None if rows is None or rows < max(gates) else int(rows)
