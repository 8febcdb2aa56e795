"""The records of erasures. None holds a value: a person is known only by keyed hashes.

erasures/key.json              the key of those hashes
erasures/people/<time>.json    a person to erase, now and in every later delivery
erasures/lifted/<time>.json    the end of that, for later deliveries
erasures/purges/<time>.json    a delivery whose content is to be destroyed
state/erasures.json            how far runs have applied them
"""

import secrets
from contextlib import suppress
from typing import Literal

from pydantic import Field

from lakeweir.core import chain
from lakeweir.core.decisions import Decision
from lakeweir.core.ports import Store
from lakeweir.core.records import (
    DamagedError,
    Record,
    Value,
    digest,
    document_of,
    read_record,
    replace_record,
)

ERASURES = "erasures"
_KEY, _SCREENED = f"{ERASURES}/key.json", "state/erasures.json"


class TokenKey(Record):
    key: str = Field(default_factory=lambda: secrets.token_hex(16))

    @classmethod
    def read(cls, lake: Store) -> "TokenKey":
        """Return the lake's key, or a new one that is not stored yet."""
        return read_record(lake, _KEY, cls) or cls()

    def stored(self, lake: Store) -> "TokenKey":
        """Store the key, unless the lake has one. Return the lake's."""
        chain.append(lake, lambda: {} if lake.stat(_KEY) else {_KEY: document_of(self)})
        return self.read(lake)


class Mark(Value):
    """The tokens of the values by which some rows of an entity are known."""

    entity: str
    tokens: tuple[tuple[str, str], ...]
    """Each column with its token, sorted."""
    finds: Literal["person", "versions", "value"] = "person"
    """Rows that name the person, other versions of those, or only one value in rows of others."""


class Erasure(Decision):
    folder = f"{ERASURES}/people"

    entity: str
    by: tuple[str, ...]
    """The columns that the request named."""
    marks: tuple[Mark, ...]
    personal: dict[str, tuple[str, ...]]
    """Each entity's personal columns then. A restored backup may have a catalog that lacks them."""
    rows: dict[str, int]
    """How many rows each entity had of the person."""

    @property
    def id(self) -> str:
        return digest(self.entity, self.by, self.decided_at)

    @property
    def subject(self) -> str:
        return f"{self.entity}, by {' and '.join(self.by)}"

    @property
    def details(self) -> list[tuple[str, str]]:
        return [(entity, f"{rows:,} row{'s' * (rows != 1)}") for entity, rows in self.rows.items()]

    @classmethod
    def in_force(cls, lake: Store) -> list["Erasure"]:
        erasures = cls.read_all(lake)
        lifted = {each.undoes for each in Lifted.read_all(lake)} if erasures else ()
        return [each for each in erasures if each.id not in lifted]


class Lifted(Decision):
    """The undo of an erasure. What was erased stays so, and later deliveries are left alone."""

    folder = f"{ERASURES}/lifted"

    undoes: str

    @property
    def id(self) -> str:
        return digest(self.undoes, self.decided_at)

    @property
    def subject(self) -> str:
        return "an erasure, for later deliveries"

    @property
    def details(self) -> list[tuple[str, str]]:
        return []


class Purge(Decision):
    folder = f"{ERASURES}/purges"

    entity: str | None
    delivery: str
    accepted: str | None
    """The path of its ledger record, if an accepted delivery is meant."""

    @property
    def id(self) -> str:
        return digest(self.entity, self.delivery, self.decided_at)

    @property
    def subject(self) -> str:
        return f"{self.entity or 'delivery'} {self.delivery}"

    @property
    def details(self) -> list[tuple[str, str]]:
        return []


class Screened(Record):
    """What runs have applied. Without it, the next run searches every delivery again."""

    decisions: frozenset[str] = frozenset()
    under: dict[str, str] = Field(default_factory=dict)
    """For each entity, a digest of the erasures, columns and expiry that it was searched under."""
    deliveries: frozenset[str] = frozenset()
    marks: tuple[Mark, ...] = ()
    """Those of the erasures, and any that later deliveries have led to."""
    has_leftovers: bool = False
    """True until the tables are built again, and the engine and the exports have let go too."""
    in_bronze: frozenset[str] = frozenset()
    """The entities whose Bronze table has had erased values since the engine last let go."""

    @classmethod
    def read(cls, lake: Store) -> "Screened":
        with suppress(DamagedError):
            return read_record(lake, _SCREENED, cls) or cls()
        return cls(has_leftovers=True)

    def save(self, lake: Store) -> None:
        replace_record(lake, _SCREENED, self)
