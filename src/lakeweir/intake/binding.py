"""Which of a file's columns each declared column reads, and when a file has drifted."""

from collections.abc import Iterable, Iterator, Sequence

from lakeweir.intake.ledger import SourceFile
from lakeweir.project.expressions import inputs
from lakeweir.project.headers import binding_of_bronze
from lakeweir.project.rules import Entity


def bound_columns(entity: Entity, name: str, columns: Iterable[str]) -> list[str]:
    wanted = entity.bindings(name)
    return [column for column in columns if binding_of_bronze(column) in wanted]


def is_bound(entity: Entity, name: str, source: SourceFile) -> bool:
    """To exactly one of the file's columns."""
    return len(bound_columns(entity, name, source.columns)) == 1


def undeclared_columns(entity: Entity, columns: Iterable[str]) -> list[str]:
    wanted = {header for name in entity.read_columns for header in entity.bindings(name)}
    return [column for column in columns if binding_of_bronze(column) not in wanted]


def drift(entity: Entity, sources: Sequence[SourceFile]) -> Iterator[str]:
    """Why these files cannot be read by these rules, if they cannot."""
    needed = needed_columns(entity)
    for source in sources:
        if not source.columns and not source.rows:
            continue  # JSON Lines without a record has no header to judge.
        bound = {name: bound_columns(entity, name, source.columns) for name in entity.read_columns}
        for name, found in bound.items():
            if len(found) > 1:
                yield f"{source.name}: {name} could be read from {' or '.join(found)}"
        absent = [name for name, found in bound.items() if not found]
        # Where nothing binds, every row would load as nulls, even if no column is needed.
        if absent := [name for name in absent if name in needed or len(absent) == len(bound)]:
            yield (
                f"{source.name} has no column for {', '.join(absent)}; its columns are "
                f"{', '.join(source.columns[:40])}. If one was renamed, list it under `from`"
            )


def needed_columns(entity: Entity) -> set[str]:
    """The declared columns that no file may lack."""
    # Computed money is lost just as surely when a column that it reads is absent.
    computes = filter(None, (entity.columns[money].compute for money in entity.money_columns))
    of_money = {name for compute in computes for name in inputs(entity, compute)}
    of_money |= {*entity.money_columns, *filter(None, [entity.currency_column])}
    return {name for name in entity.read_columns if entity.is_required(name) or name in of_money}
