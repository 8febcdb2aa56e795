"""Find the rows of the people to erase, and those that have expired, in the staging views."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lakeweir.core.ports import Row
from lakeweir.erasure.records import Mark
from lakeweir.erasure.scope import Link, Scope
from lakeweir.erasure.tokens import Tokens
from lakeweir.reconcile.queries import Queries, grouped

_ROWS_AT_ONCE = 100_000


class Group(NamedTuple):
    """The marks of one entity that are on the same columns."""

    columns: tuple[str, ...]
    finds: str
    tokens: list[str]

    @classmethod
    def of(cls, marks: Iterable[Mark]) -> list["Group"]:
        alike = grouped(marks, lambda mark: (tuple(dict(mark.tokens)), mark.finds))
        return [
            cls(*kind, sorted(" ".join(dict(mark.tokens).values()) for mark in own))
            for kind, own in sorted(alike.items())
        ]


def follow(link: Link, tokens: Mapping[str, str | None]) -> Iterator[Mark]:
    """Yield the mark that a row's tokens lead to, unless one of them is empty."""
    found = {theirs: tokens[ours] for ours, theirs in link.columns.items()}
    if None not in found.values():
        yield Mark(entity=link.target, tokens=sorted(found.items()), finds=link.finds)


@dataclass(frozen=True)
class Search:
    scope: Scope
    tokens: Tokens
    queries: Queries
    expired: Mapping[str, str] = field(default_factory=dict)
    """For each entity with a `retention`, SQL for whether a row has something left to expire."""
    marks: set[Mark] = field(default_factory=set)
    hits: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """By entity, the deliveries that have rows to erase, and about how many."""

    def run(self, marks: Collection[Mark], within: Mapping[str, Collection[str] | None]) -> None:
        """Search these deliveries of each entity, or all for None. Then follow where that leads.

        A mark that turns up on the way is searched for in every delivery.
        """
        self.marks.update(marks)
        by_entity = grouped(marks, lambda mark: mark.entity)
        leads = [self._leads(e, by_entity.get(e, []), only, True) for e, only in within.items()]
        while new := set().union(*leads) - self.marks:
            self.marks.update(new)
            by_entity = grouped(new, lambda mark: mark.entity)
            leads = [self._leads(entity, own, None, False) for entity, own in by_entity.items()]

    def rows(self, entity: str) -> Iterator[tuple[Row, list[Group]]]:
        """Yield each row that was found, by delivery, with the groups of marks that it has."""
        groups = Group.of(mark for mark in self.marks if mark.entity == entity)
        columns = self.scope.columns[entity]
        typed = sorted({*columns.erased, *(column for group in groups for column in group.columns)})
        for some in _in_batches(self.hits[entity]):
            context = self._context(entity, groups, some, True)
            rows = self.queries.run("rows", **context, typed=typed)
            for row in sorted(rows, key=lambda row: row["_delivery"]):
                yield row, _matched(row, groups)

    def addresses(self, entity: str, marks: Collection[Mark], links: list[Link]) -> set[Mark]:
        """Return the marks that these links lead to, from the rows that have those marks."""
        leading = sorted({column for link in links for column in link.columns})
        if not (leading and self.hits[entity]):
            return set()
        context = self._context(entity, Group.of(marks), self.hits[entity], False)
        rows = self.queries.run("addresses", **context, leading=leading)
        return {mark for row in rows for link in links for mark in follow(link, row)}

    def malformed(self, entity: str, only: Collection[str] | None) -> list[Row]:
        return self.queries.run("malformed", entity=entity, only=self._among(only))

    def _leads(
        self, entity: str, marks: list[Mark], only: Collection[str] | None, may_expire: bool
    ) -> set[Mark]:
        groups, references = Group.of(marks), self.scope.columns[entity].references
        is_built = f"staging.{entity}" in self.queries.tables
        if not is_built or not (groups or (may_expire and entity in self.expired)):
            return set()
        links = [link for link in self.scope.links if link.source == entity and groups]
        leading = sorted({column for link in links for column in link.columns})
        context, leads = self._context(entity, groups, only, may_expire), set[Mark]()
        if entity in self.expired and may_expire:  # An expired row leads nowhere.
            leading_rows = self.queries.run("leads", **context | {"groups": []}, leading=[])
            self.hits[entity].update({row["_delivery"]: row["_rows"] for row in leading_rows})
        context["expired"] = "false"
        for row in self.queries.run("leads", **context, leading=leading) if groups else ():
            self.hits[entity][row["_delivery"]] += row["_rows"]
            matched = _matched(row, groups)
            named = {c for group in matched if group.finds != "versions" for c in group.columns}
            is_person = any(group.finds != "value" for group in matched)
            for link in links:
                own = set(link.columns)
                is_theirs = link.finds != "value" or own.isdisjoint(references)
                if (is_person and is_theirs) or (link.finds == "value" and own <= named):
                    leads.update(follow(link, row))
        return leads

    def _context(
        self, entity: str, groups: list[Group], only: Collection[str] | None, may_expire: bool
    ) -> dict[str, object]:
        columns = self.scope.project.entities[entity].columns
        return {
            "entity": entity,
            "groups": groups,
            "only": self._among(only),
            "token": {column: self.tokens.in_sql(column, self.queries.sql) for column in columns},
            "expired": (may_expire and self.expired.get(entity)) or "false",
        }

    def _among(self, deliveries: Collection[str] | None) -> str:
        return "true" if deliveries is None else self.queries.among_deliveries(deliveries)


def _matched(row: Row, groups: list[Group]) -> list[Group]:
    return [group for at, group in enumerate(groups) if row[f"_marked_{at}"]]


def _in_batches(rows: Mapping[str, int]) -> Iterator[list[str]]:
    batch, size = [], 0
    for delivery in sorted(rows):
        batch.append(delivery)
        if (size := size + rows[delivery]) >= _ROWS_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield from [batch] * bool(batch)
