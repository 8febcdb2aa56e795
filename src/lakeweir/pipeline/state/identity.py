"""A copy of the rules that identify an entity's rows, kept to detect changes to them."""

from typing import Self

from pydantic import Field

from lakeweir.core.records import Value, digest
from lakeweir.project.rules.entities import Entity

_RULES = ("kind", "key", "version", "files_overlap", "renamed_from")
_GIVES_THE_VALUE = {"type", "scale", "headers", "join", "compute", "epoch"}


class Identity(Value):
    kind: str
    key: tuple[str, ...]
    version: str | None
    files_overlap: bool | None
    renamed_from: tuple[str, ...]
    columns: dict[str, str] = Field(default_factory=dict)
    """For each column that identifies or versions a row, a digest of how it is read."""

    @classmethod
    def of(cls, entity: Entity) -> Self:
        columns = {
            name: digest(column.model_dump(include=_GIVES_THE_VALUE))
            for name, column in entity.columns.items()
            if entity.may_overlap or name in (*entity.key, entity.version)
        }
        return cls(**{rule: getattr(entity, rule) for rule in _RULES}, columns=columns)

    def is_answered_by(self, after: Self) -> bool:
        """Tell whether the only change is that `files_overlap`, which was unset, is now given."""
        is_kept = after.files_overlap is False or self.columns.items() <= after.columns.items()
        return is_kept and self == after.changed(files_overlap=None, columns=self.columns)

    def changes_to(self, after: Self, entity: str) -> list[str]:
        """Describe the changes that could lose a row. A new column or earlier name cannot."""
        rules = [rule for rule in _RULES if getattr(self, rule) != getattr(after, rule)]
        if set(self.renamed_from) <= {entity, *after.renamed_from}:
            rules = [rule for rule in rules if rule != "renamed_from"]
        return [
            f"{rule} from {_shown(getattr(self, rule))} to {_shown(getattr(after, rule))}"
            for rule in rules
        ] or [
            f"the column {name}"
            for name, read in self.columns.items()
            if after.columns.get(name) != read
        ]


def _shown(rule: object) -> str:
    if isinstance(rule, tuple):
        return f"[{', '.join(rule)}]"
    return "none" if rule is None else str(rule).lower()
