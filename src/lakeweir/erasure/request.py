"""Turn `weir erase`'s values into marks, and survey what erasing them would change."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from lakeweir.core.decisions import Signature
from lakeweir.core.errors import UsageError, suggest
from lakeweir.core.ports import Store, Warehouse
from lakeweir.erasure.cells import Editor, Found
from lakeweir.erasure.closes import KeptRows
from lakeweir.erasure.mentions import Mentions
from lakeweir.erasure.records import Erasure, Mark, TokenKey
from lakeweir.erasure.scope import Scope
from lakeweir.erasure.search import Search, follow
from lakeweir.erasure.tokens import Tokens
from lakeweir.periods import Close
from lakeweir.project.load import Project
from lakeweir.project.rules.headers import normalise
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.catalog import Inheritance


@dataclass(frozen=True)
class Request:
    entity: str
    values: Mapping[str, str]

    @classmethod
    def parse(cls, project: Project, entity: str, conditions: list[str]) -> "Request":
        columns, values = project.entity(entity).columns, {}
        for condition in conditions:
            name, _, value = (part.strip() for part in condition.partition("="))
            if not value:
                raise UsageError("--where takes COLUMN=VALUE, such as email=ada@example.com")
            if (column := normalise(name)) not in columns:
                raise UsageError(f"{entity} has no column {name!r}; {suggest(name, columns)}")
            if column in values:
                raise UsageError(f"--where names {column} twice. Erase one value at a time.")
            if columns[column].type not in ("text", "integer"):
                raise UsageError(f"Name a person by text or whole numbers, not by {column}.")
            values[column] = _as_typed(value) if columns[column].type == "integer" else value
        return cls(entity, values)


@dataclass(frozen=True)
class Survey:
    """What an erasure would change."""

    request: Request
    scope: Scope
    key: TokenKey
    marks: list[Mark]
    found: Found
    files: list[tuple[str, str, str, int]]
    """The entity, delivery and name of each file to rewrite, with its count of rows to change."""
    closes: list[str]
    records: list[str]
    is_known: bool
    """True if an erasure that is in force has these very values."""

    @property
    def keys(self) -> int:
        """How many keys of the request's entity were found. More than one may be a namesake."""
        return sum((m.entity, m.finds) == (self.request.entity, "versions") for m in self.marks)

    @property
    def unsearched(self) -> list[tuple[str, str]]:
        """The personal columns of the entities that nothing links to the person."""
        reached = {mark.entity for mark in self.marks if mark.finds != "value"}
        reached |= {
            link.target
            for link in self.scope.links
            if link.source in reached and link.finds == "person"
        }
        others = ((name, own) for name, own in self.scope.columns.items() if name not in reached)
        return [(name, column) for name, own in others for column in own.erased]

    def decision(self, signature: Signature) -> Erasure:
        if Mentions(self.scope, self.found).scrub(signature.reason, True) != signature.reason:
            raise UsageError(
                "--reason holds a value that is to be erased, and the record is kept. "
                "Give the request's number instead."
            )
        rows: dict[str, int] = {}
        for entity, _, _, count in self.files:
            rows[entity] = rows.get(entity, 0) + count
        request = {"entity": self.request.entity, "by": tuple(self.request.values)}
        personal = {name: own.erased for name, own in self.scope.columns.items() if own.erased}
        found = {"marks": tuple(self.marks), "personal": personal, "rows": rows}
        return Erasure(**dict(signature), **request, **found)


def survey(
    request: Request, project: Project, known: Inheritance, lake: Store, warehouse: Warehouse
) -> Survey:
    """Find the person in every delivery that is loaded. It changes nothing."""
    scope, key = Scope.of(project, known, Erasure.in_force(lake)), TokenKey.read(lake)
    if needed := set(request.values) & set(scope.columns[request.entity].needed):
        raise UsageError(
            f"{request.entity}.{min(needed)} cannot be erased, since money, a date or a condition "
            "of the rules depends on it. Change the rules first."
        )
    search, found = Search(scope, Tokens(key.key), Queries(warehouse, __package__)), Found()
    asked = set(_marks(request, search))
    search.run(asked, dict.fromkeys({mark.entity for mark in asked}))
    own = [m for m in search.marks if m.entity == request.entity and m.finds != "value"]
    emails = search.addresses(request.entity, own, scope.by_email(request.entity, request.values))
    search.run(emails, dict.fromkeys({mark.entity for mark in emails}))
    files = [
        (entity, delivery, file, len(rows))
        for entity in sorted({mark.entity for mark in search.marks})
        for delivery, edits in Editor(search, found).edits(entity, None)
        for file, rows in edits.items()
    ]
    kept, closes = KeptRows(scope, found, lake), Close.read_all(lake) if files else []
    return Survey(
        request=request,
        scope=scope,
        key=key,
        marks=sorted(search.marks, key=repr),
        found=found,
        files=files,
        closes=[close.name for close in closes if kept.erased(close, dry_run=True) != close],
        records=sorted(Mentions(scope, found).in_records(lake)) if files else [],
        is_known=any(not asked.isdisjoint(each.marks) for each in Erasure.in_force(lake)),
    )


def _marks(request: Request, search: Search) -> Iterator[Mark]:
    """Yield marks for the values as typed, and as any row spells them in another letter case."""
    tokens, sql, values = search.tokens, search.queries.sql, request.values
    spellings = [{column: tokens.of(value) for column, value in values.items()}]
    if f"staging.{request.entity}" in search.queries.tables:
        texts = {column: sql.lower(f"cast({sql.quote(column)} as string)") for column in values}
        spellings += search.queries.run(
            "spellings",
            entity=request.entity,
            token={column: tokens.in_sql(column, sql) for column in values},
            folded={column: tokens.hash_in_sql(text, sql) for column, text in texts.items()},
            hashes={c: sorted(map(tokens.hash, _forms(value))) for c, value in values.items()},
        )
    for spelling in spellings:
        yield Mark(entity=request.entity, tokens=sorted(spelling.items()))
        for link in search.scope.alike(request.entity, values):
            yield from follow(link, spelling)


def _forms(value: str) -> set[str]:
    """An accent may be stored with its letter or after it, and the two look the same."""
    return {
        unicodedata.normalize("NFC", value).lower(),
        unicodedata.normalize("NFD", value).lower(),
    }


def _as_typed(number: str) -> str:
    try:
        return f"{Decimal(number).normalize():f}"
    except InvalidOperation:
        return number
