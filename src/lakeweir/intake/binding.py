"""Which of a file's columns each declared column reads, and when a file has drifted."""

from collections.abc import Iterable, Iterator, Sequence

from lakeweir.intake.ledger import SourceFile
from lakeweir.project.expressions import inputs
from lakeweir.project.headers import binding_of_bronze
from lakeweir.project.rules import Entity


def bound_columns(entity: Entity, name: str, columns: Iterable[str]) -> list[str]:
    wanted = entity.bindings(name)
    return [column for column in columns if binding_of_bronze(column) in wanted]


def undeclared_columns(entity: Entity, columns: Iterable[str]) -> list[str]:
    wanted = {header for name in entity.read_columns for header in entity.bindings(name)}
    return [column for column in columns if binding_of_bronze(column) not in wanted]


def drift(entity: Entity, sources: Sequence[SourceFile]) -> Iterator[str]:
    """Why these files cannot be read by these rules, if they cannot."""
    for source in sources:
        if not source.columns and not source.rows:
            continue  # JSON Lines without a record has no header to judge.
        absent = []
        for name in entity.read_columns:
            found = bound_columns(entity, name, source.columns)
            if len(found) > 1:
                yield f"{source.name}: {name} could be read from {' or '.join(found)}"
            elif not found and _is_needed(entity, name):
                absent.append(name)
        if absent:
            yield (
                f"{source.name} has no column for {', '.join(absent)}; its columns are "
                f"{', '.join(source.columns[:40])}. If one was renamed, list it under `from`"
            )


def _is_needed(entity: Entity, name: str) -> bool:
    if entity.is_required(name) or name in entity.money_columns:
        return True
    # Computed money is lost just as surely when a column that it reads is absent.
    computes = filter(None, (entity.columns[money].compute for money in entity.money_columns))
    return name == entity.currency_column or any(name in inputs(entity, c) for c in computes)
