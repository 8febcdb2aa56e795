"""Match an entity's declared columns to the columns of a file."""

from collections.abc import Iterable, Sequence

from lakeweir.ingest.ledger.records import SourceFile
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.expressions import inputs
from lakeweir.project.rules.headers import answering, bindings_of_bronze, normalise


def bound_columns(entity: Entity, name: str, columns: Iterable[str]) -> list[str]:
    return answering(entity.bindings(name), columns)


def is_bound(entity: Entity, name: str, source: SourceFile) -> bool:
    """Whether each header of a declared column matches exactly one of the file's columns."""
    return all(len(answering(part, source.columns)) == 1 for part in entity.parts(name))


def absent_columns(entity: Entity, columns: Sequence[str]) -> list[str]:
    return [
        name
        for name in entity.read_columns
        if not all(answering(part, columns) for part in entity.parts(name))
    ]


def undeclared_columns(entity: Entity, columns: Iterable[str]) -> list[str]:
    wanted = {b for name in entity.read_columns for b in entity.bindings(name)}
    # If `after.amount` is read, `after` is a column too, but only because it is sometimes null.
    nested = (header.split(".") for each in entity.columns.values() for header in each.headers)
    objects = {normalise(" ".join(keys[:depth])) for keys in nested for depth in range(len(keys))}
    return [c for c in columns if c not in objects and bindings_of_bronze(c).isdisjoint(wanted)]


def money_in_files(entity: Entity) -> list[str]:
    return [name for name in entity.money_columns if name in entity.read_columns]


def needed_columns(entity: Entity) -> set[str]:
    """The declared columns that every file must have: required ones, money and currencies."""
    # Computed money is lost just as surely when a column that it reads is absent.
    computes = filter(None, (entity.columns[money].compute for money in entity.money_columns))
    of_money = {name for compute in computes for name in inputs(entity, compute)}
    of_money |= {*entity.money_columns, *entity.currency_columns}
    return {name for name in entity.read_columns if entity.is_required(name) or name in of_money}


def condition_columns(entity: Entity) -> list[str]:
    """The columns of a file that `where` and `deleted_when` read."""
    return _read_for(entity, filter(None, (entity.where, entity.deleted_when)))


def source_columns(entity: Entity, names: Iterable[str | None]) -> list[str]:
    """Return these columns, with each computed one replaced by the columns that it reads."""
    declared = [name for name in names if name in entity.columns and name]
    computes = filter(None, (entity.columns[name].compute for name in declared))
    read = (name for name in declared if name in entity.read_columns)
    return list(dict.fromkeys((*read, *_read_for(entity, computes))))


def computed_from(entity: Entity) -> list[str]:
    """The columns of a file that money is computed from."""
    return source_columns(entity, (n for n in entity.money_columns if n not in entity.read_columns))


def idle_columns(entity: Entity) -> list[str]:
    """The columns of a file that no currency, condition or computed column reads."""
    minded = {*entity.currency_columns, *condition_columns(entity)}
    minded |= set(source_columns(entity, entity.columns.keys() - entity.read_columns.keys()))
    return [name for name in entity.read_columns if name not in minded]


def marker_columns(entity: Entity) -> set[str]:
    """The columns that a delete marker (a row that deletes its key) must have."""
    deleting = _read_for(entity, filter(None, [entity.deleted_when]))
    return {*source_columns(entity, [*entity.key, entity.version]), *deleting}


def is_of_markers(entity: Entity, columns: Sequence[str]) -> bool:
    """Whether a file has only the columns of delete markers: key, version and delete flag."""
    if entity.deleted_when is None or undeclared_columns(entity, columns):
        return False
    present = entity.read_columns.keys() - absent_columns(entity, columns)
    return present == marker_columns(entity)


def _read_for(entity: Entity, expressions: Iterable[str]) -> list[str]:
    read = {name for text in expressions for name in inputs(entity, text)}
    return [name for name in entity.read_columns if name in read]
