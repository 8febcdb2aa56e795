"""What the model knows of an entity. `declared` says the same in the words of a rules file."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Column:
    type: str
    required: bool = False
    allowed: tuple[str, ...] = ()
    min: int | None = None


@dataclass(frozen=True)
class Condition:
    """Said twice: as SQL for the product, and as a function of the columns that it reads."""

    sql: str
    reads: tuple[str, ...]
    function: Callable

    def __call__(self, values):
        """Null in, null out."""
        arguments = [values[name] for name in self.reads]
        return None if None in arguments else self.function(*arguments)


@dataclass(frozen=True)
class Parent:
    entity: str
    columns: tuple[str, ...]
    missing: str = "quarantine"


@dataclass(frozen=True)
class Entity:
    name: str
    kind: str
    columns: dict[str, Column]
    key: tuple[str, ...] = ()
    version: str | None = None
    deleted_when: Condition | None = None
    where: Condition | None = None
    checks: dict[str, Condition] = field(default_factory=dict)
    gates: dict[str, Condition] = field(default_factory=dict)  # checks of severity `error`
    parents: tuple[Parent, ...] = ()
    files_overlap: bool | None = None

    def declared(self):
        has_money = any(column.type == "money" for column in self.columns.values())
        return _given(
            kind=self.kind,
            key=self.key,
            version=self.version,
            files_overlap=self.files_overlap,
            deleted_when=self.deleted_when and self.deleted_when.sql,
            where=self.where and self.where.sql,
            currency={"code": "GBP"} if has_money else None,
            columns={name: _given(**vars(column)) for name, column in self.columns.items()},
            checks=tuple(
                {"name": name, "expect": check.sql, "severity": severity}
                for severity, checks in (("quarantine", self.checks), ("error", self.gates))
                for name, check in checks.items()
            ),
            parents=tuple(vars(parent) for parent in self.parents),
        )


def _given(**options):
    return {name: value for name, value in options.items() if value not in (None, ())}
