"""The stored status of `ops.catalog` and of the last apply, which `weir status` reads."""

from contextlib import suppress

from lakeweir.core.ports import Store
from lakeweir.core.records import DamagedError, Record, Value, read_record, replace_record

_STATE = "state/catalog.json"


class Applied(Value):
    objects: int
    columns: int
    personal_objects: tuple[str, ...]
    changed_objects: tuple[str, ...]
    statements: tuple[str, ...]
    """The SQL that updates the comments and tags which differed."""


class CatalogState(Record):
    listed: str | None = None
    """A digest of the project files from which `ops.catalog` was last written."""
    list_error: str | None = None
    problems: int = 0
    first_problem: str | None = None
    applied: str | None = None
    """A digest of the project files and the last run, when the catalog was last applied."""
    apply_error: str | None = None
    comments: tuple[str, ...] = ()
    """Digests of the comments that Lakeweir wrote, and may therefore remove."""

    @property
    def warnings(self) -> list[str]:
        """Catalog warnings to show. They are not problems, since no figure depends on them."""
        more = f" (and {self.problems - 1:,} more)" if self.problems > 1 else ""
        first = self.first_problem
        texts = {
            f"The catalog has a problem: {first}{more}. See `weir check`.": first,
            f"ops.catalog is out of date: {self.list_error}": self.list_error,
            f"The catalog was not applied: {self.apply_error}": self.apply_error,
        }
        return [text for text, holds in texts.items() if holds]


def read_state(lake: Store) -> CatalogState:
    with suppress(DamagedError):  # The next run writes it again.
        return read_record(lake, _STATE, CatalogState) or CatalogState()
    return CatalogState()


def update_state(lake: Store, **changes: object) -> None:
    before = read_state(lake)
    if (after := before.changed(**changes)) != before:
        replace_record(lake, _STATE, after)
