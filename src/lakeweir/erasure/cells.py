"""Decide what each cell of a found row becomes, and note what was there for the other places."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from lakeweir.core.ports import Row
from lakeweir.erasure.scope import Spot
from lakeweir.erasure.search import Group, Search
from lakeweir.erasure.tokens import broken, is_erased
from lakeweir.ingest.binding import bound_columns, undeclared_columns
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.expressions import inputs

Cells = dict[str, str | None]
Edits = dict[str, dict[int, Cells]]
Place = tuple[str, str, int]
GONE = "erased"
_AMOUNT = re.compile(r"\W{0,2}[0-9]{1,3}([,. ]?[0-9]{3})?([.,][0-9]{1,4})?\W{0,2}")
_CELL = re.compile(r"""[^,;\t|"{}\[\]\r\n]+""")
_QUOTED = re.compile(r'"([^"]+)"')
_STAND_INS = {"date": "1900-01-01", "timestamp": "1900-01-01T00:00:00Z", "boolean": "false"}


@dataclass
class Found:
    """What a search has found. It holds the values, and so is never stored."""

    places: dict[str, set[Place]] = field(default_factory=lambda: defaultdict(set))
    """By entity, the rows that are a person's or have expired."""
    tokens: dict[Spot, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """What became of each typed value of a column that joins."""
    names: dict[tuple[Spot, ...], set[str]] = field(default_factory=lambda: defaultdict(set))
    """The values by which other tables know the person, joined by a space if there are several."""
    words: set[str] = field(default_factory=set)
    """A person's erased values, as the files wrote them."""
    expired: set[str] = field(default_factory=set)
    cells: Counter[Spot] = field(default_factory=Counter)
    others: Counter[Spot] = field(default_factory=Counter)
    """The cells in a person's rows that stay, since they name someone else."""


@dataclass(frozen=True)
class Editor:
    search: Search
    found: Found

    def edits(self, entity: str, only: Collection[str] | None) -> Iterator[tuple[str, Edits]]:
        """Yield each delivery that has something left to erase, with its new cells."""
        malformed: dict[str, Edits] = defaultdict(lambda: defaultdict(dict))
        for row in self._malformed_rows(entity, only):
            _add(malformed[row["_delivery"]], row, self._of_malformed(entity, row))
        for delivery, rows in groupby(self.search.rows(entity), lambda each: each[0]["_delivery"]):
            edits = malformed.pop(delivery, None) or defaultdict(dict)
            for row, matched in rows:
                is_malformed = row["_malformed"] is not None
                cells = (
                    self._of_malformed(entity, row)
                    if is_malformed
                    else self._of(entity, row, matched)
                )
                _add(edits, row, cells)
            yield from [(delivery, edits)] * bool(edits)
        yield from ((delivery, edits) for delivery, edits in malformed.items() if edits)

    def _of(self, name: str, row: Row, matched: list[Group]) -> Cells:
        entity, columns = self.search.scope.project.entities[name], self.search.scope.columns[name]
        named = {
            column for group in matched if group.finds != "versions" for column in group.columns
        }
        is_person = any(group.finds != "value" for group in matched)
        wanted = [
            column
            for column in columns.erased
            if (column in named or (is_person and column not in columns.references))
            or (row["_is_expired"] and column in columns.expiring)
        ]
        headers = [header for header in row if not header.startswith("_") and row[header]]
        texts = {c: {h: row[h] for h in bound_columns(entity, c, headers)} for c in columns.erased}
        left = {c: own for c in wanted if (own := _unerased(texts[c], _stand_in(entity, c)))}
        # One token for the lot cannot be guessed value by value, and still tells rows apart.
        alone = [c for c in left if c not in columns.by_value and entity.types[c] == "text"]
        shared = self.search.tokens.of(json.dumps([(c, row[f"_typed_{c}"]) for c in sorted(alone)]))
        cells: Cells = {}
        for column, own in left.items():
            cells |= {
                header: self._new(name, column, text, row, shared) for header, text in own.items()
            }
            (self.found.words if matched else self.found.expired).update(own.values())
            self.found.cells[name, column] += 1
        if is_person:
            for header in undeclared_columns(entity, headers):
                if row[header] != GONE and not _AMOUNT.fullmatch(row[header]):
                    cells[header] = GONE
                    self.found.cells[name, header] += 1
            stay = (c for c in columns.erased if c not in wanted and _unerased(texts[c], None))
            self.found.others.update((name, column) for column in stay)
        if cells:
            self._note(name, row, matched, is_person)
        return cells

    def _new(self, name: str, column: str, text: str, row: Row, shared: str) -> str | None:
        entity, columns = self.search.scope.project.entities[name], self.search.scope.columns[name]
        typed, is_text = row[f"_typed_{column}"], entity.types[column] == "text"
        if typed is None or row["_at_fault"] == column:
            return broken(self.search.tokens.of(text))
        if column in columns.by_value:
            token = self.found.tokens[name, column][typed] = self.search.tokens.of(typed)
            return token
        if row["_reason"] == "CHECK_FAILED":
            return broken(shared)
        if not is_text:
            return _stand_in(entity, column)
        patterns = columns.extracted.get(column, ())
        return " ".join([shared, *(m[0] for each in patterns for m in re.finditer(each, text))])

    def _note(self, entity: str, row: Row, matched: list[Group], is_person: bool) -> None:
        if is_person or row["_is_expired"]:
            self.found.places[entity].add(
                (row["_delivery"], row["_source_file"], row["_source_row"])
            )
        for group in (group for group in matched if group.finds != "value"):
            values = (row[f"_typed_{column}"] for column in group.columns)
            self.found.names[tuple((entity, c) for c in group.columns)].add(" ".join(values))

    def _malformed_rows(self, entity: str, only: Collection[str] | None) -> Iterator[Row]:
        """Yield the broken records that hold a mark's values. They have no columns to search."""
        marks = [m for m in self.search.marks if m.entity == entity and m.finds != "value"]
        wanted = {frozenset(dict(mark.tokens).values()) for mark in marks}
        for row in self.search.malformed(entity, only) if wanted else ():
            text = row["_malformed"]
            cells = {each.strip() for each in (*_CELL.findall(text), *_QUOTED.findall(text))}
            # A short number may as well be a quantity.
            tokens = {self.search.tokens.of(c) for c in cells if len(c) > 3 or not c.isdigit()}
            if any(each <= tokens for each in wanted):
                yield row

    def _of_malformed(self, entity: str, row: Row) -> Cells:
        """Keep of a broken record only its punctuation and what looks like an amount."""
        text = row["_malformed"]
        left = _CELL.sub(lambda cell: cell[0] if _is_money(cell[0]) else GONE, text)
        self.found.cells[entity, "_malformed"] += left != text
        return {} if left == text else {"_malformed": left}


def _is_money(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell.strip())) and not cell.strip().isdigit()


def _add(edits: Edits, row: Row, cells: Cells) -> None:
    if cells:
        edits[row["_source_file"]][row["_source_row"]] = cells


def _unerased(texts: dict[str, str], stand_in: str | None) -> dict[str, str]:
    return {h: text for h, text in texts.items() if text != stand_in and not is_erased(text)}


def _stand_in(entity: Entity, column: str) -> str | None:
    """Return what takes the place of a value that is not text: nothing, if the rules allow that."""
    rules, checked = entity.columns[column], _read_by(entity, (c.expect for c in entity.checks))
    if rules.type == "text" or not (entity.is_required(column) or column in checked):
        return None
    lowest = next(iter(rules.allowed), rules.min)
    return lowest or _STAND_INS.get(rules.type, "0")


def _read_by(entity: Entity, expressions: Iterable[str]) -> set[str]:
    return {
        name for text in expressions if "_occurrence" not in text for name in inputs(entity, text)
    }
