"""Choosing a share of the rows that still reconciles, by keeping related rows together.

A row names its ties: its own key, its parents' keys, its account, and its item in each business
check. Rows with a tie in common are one family.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from lakeweir.core.errors import UsageError
from lakeweir.outputs.sample.links import TracedCheck
from lakeweir.outputs.sample.masks import MaskKey
from lakeweir.outputs.sample.spread import Groups
from lakeweir.project.rules.business import KeyPart
from lakeweir.reconcile.gold import PLACE, Gold
from lakeweir.reconcile.matching import key_sql

Ties = Sequence[str]
_LOTS = 2**64
_ALL_ROWS = "''"


def ties_sql(name: str, checks: Sequence[TracedCheck], gold: Gold) -> list[str]:
    """Return SQL for the values that link a row to others: its key first, then parents' keys."""
    entity = gold.entities[name]

    def tie(kind: str, columns: Sequence[str]) -> str:
        return _tie(kind, [KeyPart(column=column) for column in columns], gold)

    line = "cast(_content_hash as string)" if entity.files_overlap else PLACE
    ties = [tie(name, entity.key or [line])]
    for parent in entity.parents:
        if gold.entities[parent.entity].kind != "snapshot":  # Those are kept whole.
            ties.append(tie(parent.entity, parent.columns))
    if entity.balance:
        account = tie(f"{name} balance", entity.balance.per or [_ALL_ROWS])
        ties.append(f"coalesce({account}, '{name} balance')")
    return ties + [item for check in checks for item in _items(name, check, gold)]


def _items(entity: str, traced: TracedCheck, gold: Gold) -> Iterator[str]:
    """Yield SQL for the business check item that a row belongs to, so an item is sampled whole."""
    check, feeds = traced.check, [feed for side in traced.sides for feed in side.feeds]
    for side in traced.sides:
        if not (side.feeds and all(feed.key for feed in side.feeds)):
            raise UsageError(
                f"--percent cannot tell which rows {side.name} is made of. List its entities "
                "under `upstream`, each with its `key`, or take every row."
            )
    day = KeyPart(column=check.ours.day) if check.is_keyed_by_day else None
    shared = [at for at in range(min(len(f.key) for f in feeds)) if check.ours.key[at] != day]
    for feed in feeds:
        if feed.entity == entity:
            key = [feed.key[at] for at in shared] or [KeyPart(column=_ALL_ROWS)]
            item = _tie(f"{traced.name} item", key, gold)
            yield f"case when {feed.where or 'true'} then {item} end"


def _tie(kind: str, key: Sequence[KeyPart], gold: Gold) -> str:
    return f"'{kind}:' || {key_sql(tuple(key), len(key), gold)}"


class Families:
    """Samples groups of related rows. Every entity keeps some rows, and those in `whole` all."""

    def __init__(
        self, rows: Iterable[tuple[str, Ties]], whole: Container[str], key: MaskKey, percent: float
    ) -> None:
        self._key, self._share, self._groups = key, _LOTS * percent / 100, Groups()
        members = defaultdict(set)
        for entity, ties in rows:
            self._groups.tie(ties)
            members[entity].add(ties[0])
        self._certain: set[str] = set()
        for entity, own in members.items():
            heads = set(map(self._groups.head, own))
            self._certain |= heads if entity in whole else {min(heads, key=self._lot)}

    def keeps(self, ties: Ties) -> bool:
        head = self._groups.head(ties[0])
        return head in self._certain or self._lot(head) < self._share

    def _lot(self, head: str) -> int:
        return int.from_bytes(self._key.hash("lot", head)) % _LOTS
