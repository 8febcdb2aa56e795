"""The steps by which a staging view turns Bronze's text into typed columns."""

from lakeweir.core.dialect import Dialect
from lakeweir.project.rules.entities import NUMBERS, Entity
from lakeweir.project.rules.expressions import inputs, with_empty_as_text
from lakeweir.transform.silver.columns import Staged, staged_columns
from lakeweir.transform.silver.expressions import expression, overflows
from lakeweir.transform.silver.faults import row_faults
from lakeweir.transform.silver.fragments import case, hang


def staging_steps(sql: Dialect, entity: Entity, zone: str) -> dict[str, list[tuple[str, str]]]:
    """Return the view's CTEs in order, each with the columns that it adds as (SQL, name) pairs."""
    columns = staged_columns(sql, entity, zone)
    read = [columns[name] for name in entity.read_columns]
    steps = {
        "normalized": [(plain, c.step("plain")) for c in read if (plain := c.plain())],
        "valued": [(unit, c.step("unit")) for c in read if (unit := c.unit())],
        "typed": [(c.typed(), c.value) for c in read],
        "diagnosed": [(reason, c.step("reason")) for c in read if (reason := c.reason())],
    }
    for position, column in enumerate((c for c in columns.values() if c.rules.compute), start=1):
        exact = expression(sql, column.rules.compute or "", entity)
        fitted = f"try_cast({column.step('exact')} as {column.sql_type})"
        if column.rules.type in NUMBERS:
            fitted = case((f"{fitted} = {column.step('exact')}", fitted))
        steps[f"computed_{position}"] = [(exact, column.step("exact"))]
        steps[f"fitted_{position}"] = [(fitted, column.value)]
    steps["marked"] = [(_is_delete(sql, entity), "_is_delete")]
    if entity.version:
        steps["flagged"] = [(_has_unreadable(entity, read), "_has_unreadable")]
    steps["filtered"] = [(_is_excluded(sql, entity, columns), "_is_excluded")]
    steps["checked"] = [(case(*row_faults(sql, entity, zone)), "_first_fault")]
    return {name: added for name, added in steps.items() if added}


def _is_delete(sql: Dialect, entity: Entity) -> str:
    if entity.deleted_when is None:
        return "false"
    return f"coalesce({expression(sql, entity.deleted_when, entity)}, false)"


def _has_unreadable(entity: Entity, read: list[Staged]) -> str:
    """Return SQL for whether a row has an unreadable value, lest it pass for an empty one."""
    others = (column for column in read if column.name not in (*entity.key, entity.version))
    conditions = [f"{c.step('reason')} is not null" for c in others if c.can_be_unreadable]
    return hang("\nor ".join(conditions)) or "false"


def _is_excluded(sql: Dialect, entity: Entity, columns: dict[str, Staged]) -> str:
    """Return SQL for whether `where` excludes a row. A doubtful row is quarantined instead."""
    if entity.where is None:
        return "false"
    conditions = ["_malformed is null", "not _is_delete"]
    for name in inputs(entity, entity.where):
        column = columns[name]
        if column.rules.compute and column.rules.type in NUMBERS:
            conditions.append(f"({column.value} is null) = ({column.step('exact')} is null)")
        elif column.can_be_unreadable:
            conditions.append(f"{column.step('reason')} is null")
        if column.rules.allowed:
            conditions.append(f"not coalesce({column.is_not_listed()}, false)")
        if is_no_currency := column.is_no_currency():
            conditions.append(f"not coalesce({is_no_currency}, false)")
    computes = (columns[name].rules.compute for name in inputs(entity, entity.where))
    for source in filter(None, (*computes, entity.where)):
        if fails := overflows(sql, source, entity):
            conditions.append(f"not {fails}")
    readings = filter(None, (entity.where, with_empty_as_text(entity, entity.where)))
    is_wanted = ", ".join(expression(sql, reading, entity) for reading in readings)
    conditions.append(f"not coalesce({is_wanted}, false)")
    return hang("\nand ".join(conditions))
