"""What the records between a table's other lines add up to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.holds.conditions import Outcome, outcome
from lakeweir.ingest.readers.table.columns import Columns
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values import numbers
from lakeweir.project.values.shapes import number

_IN_MEMORY = 64 * 2**20
_MOST_STATES = 1000
_EXACT = pa.decimal128(38, 12)

Sums = dict[tuple[str, str, str], Decimal]
"""By declared column, currency and direction. Where no column gives that, the sign does."""


@dataclass
class Run:
    """Records that follow one another."""

    count: int = 0
    sums: Sums = field(default_factory=lambda: defaultdict(Decimal))
    largest: Decimal = Decimal(0)
    ends: list[tuple[Decimal, list[Decimal]]] = field(default_factory=list)
    """The running balance of its first and last records, each with the record's amounts."""


class Amounts:
    """Keeps the text of the amounts, and reads it only if there is a line to hold it against."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        self._size = 0
        self._spilled: IO[bytes] | None = None
        self._tables: list[tuple[pa.Table | int, Columns]] = []

    def add(self, rows: pa.Table, columns: Columns) -> None:
        read = (*columns.amounts, columns.balance, columns.currency, columns.direction)
        kept = rows.select(["_source_row", *dict.fromkeys(filter(None, (*read, *columns.where)))])
        self._size += kept.nbytes
        self._tables.append((kept if self._size < _IN_MEMORY else self._spill(kept), columns))

    def runs(self, between: Sequence[int], without: Set[int]) -> list[Run]:
        """One before each of these rows, and one after the last. They are in none themselves."""
        runs = [Run() for _ in range(len(between) + 1)]
        for kept, columns in self._kept():
            rows = kept.filter(~np.isin(kept["_source_row"], [*between, *without]))
            places = np.searchsorted(between, rows["_source_row"].to_numpy())
            for at, count in zip(*np.unique(places, return_counts=True), strict=True):
                runs[at].count += int(count)
            for column, name in columns.amounts.items():
                self._add_up(runs, places, rows, columns, (column, name))
            if columns.balance:
                self._note_ends(runs, places, rows, columns)
        return runs

    def one_by_one(self) -> pa.Table:
        """The row and the currency of each amount that is not nought, in the file's order."""
        tables = (
            pa.table(
                {
                    "row": rows["_source_row"],
                    "currency": _upper(rows, columns.currency),
                    "amount": rough_amounts(rows[name], self._mark),
                }
            ).filter(pc.field("amount") != 0)
            for rows, columns in self._kept()
            for name in columns.amounts
        )
        return pa.concat_tables(tables).sort_by("row")

    def excluded(self, entity: Entity) -> set[int]:
        """The rows that `where` leaves out, as far as that is plain from a few distinct texts."""
        found: set[int] = set()
        for rows, columns in self._kept():
            if entity.where and columns.where:
                groups = rows.group_by([*columns.where]).aggregate([("_source_row", "list")])
                for group in groups.to_pylist() if groups.num_rows <= _MOST_STATES else ():
                    texts = {name: group[column] for column, name in columns.where.items()}
                    if outcome(entity, entity.where, texts) is Outcome.FALSE:
                        found.update(group["_source_row_list"])
        return found

    def _kept(self) -> Iterator[tuple[pa.Table, Columns]]:
        for kept, columns in self._tables:
            yield self._unspill(kept) if isinstance(kept, int) else kept, columns

    def close(self) -> None:
        if self._spilled:
            self._spilled.close()

    def _spill(self, rows: pa.Table) -> int:
        file = self._spilled = self._spilled or TemporaryFile()  # noqa: SIM115 - see `close`
        start = file.tell()
        with pa.ipc.new_stream(file, rows.schema) as writer:
            writer.write_table(rows)
        return start

    def _unspill(self, start: int) -> pa.Table:
        assert self._spilled
        self._spilled.seek(start)
        return pa.ipc.open_stream(self._spilled).read_all()

    def _add_up(
        self,
        runs: list[Run],
        places: np.ndarray,
        rows: pa.Table,
        columns: Columns,
        names: tuple[str, str],
    ) -> None:
        amounts = read_amounts(rows[names[0]], self._mark)
        signs = pc.if_else(pc.less(amounts, 0), "-", "+")
        keys = {
            "run": places,
            "currency": _upper(rows, columns.currency),
            "direction": _upper(rows, columns.direction) if columns.direction else signs,
        }
        table = pa.table({**keys, "amount": amounts, "size": pc.abs(amounts)})
        groups = table.filter(amounts.is_valid()).group_by(list(keys), use_threads=False)
        for group in groups.aggregate([("amount", "sum"), ("size", "max")]).to_pylist():
            run = runs[group["run"]]
            run.sums[names[1], group["currency"], group["direction"]] += group["amount_sum"]
            run.largest = max(run.largest, group["size_max"])

    def _note_ends(
        self, runs: list[Run], places: np.ndarray, rows: pa.Table, columns: Columns
    ) -> None:
        stated = np.flatnonzero(rows[columns.balance].is_valid())
        is_first = np.diff(places[stated], prepend=-1) != 0
        ends = stated[is_first | np.roll(is_first, -1)]
        for at, row in zip(places[ends], rows.take(ends).to_pylist(), strict=True):
            read = (number(row[c] or "", self._mark) for c in (columns.balance, *columns.amounts))
            balance, *amounts = read
            if balance is not None:
                runs[at].ends[1:] = [(balance, [amount for amount in amounts if amount])]


def read_amounts(text: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    """Null where a value is no number. Whether it fits its column and currency is not asked."""
    plain = f"^{numbers.plain(mark, 12, '[0-9]{1,20}')}$"
    if not pc.all(pc.match_substring_regex(text, plain), min_count=0).as_py():
        shape = pc.replace_substring_regex(text, numbers.digits(mark), "0")
        is_number = pc.match_substring_regex(shape, f"^(?:{numbers.shapes(money=True)})$")
        sign = pc.if_else(pc.match_substring_regex(text, numbers.NEGATIVE), "-0", "0")
        digits = pc.replace_substring_regex(text, f"[^0-9{mark}]", "")
        digits = pc.replace_substring_regex(digits, f"[{mark}]$|([{mark}].{{12}}).+", r"\1")
        text = pc.binary_join_element_wise(sign, digits, "")
        text = pc.if_else(pc.and_(is_number, pc.match_substring_regex(text, plain)), text, None)
    return (text if mark == "." else pc.replace_substring(text, mark, ".")).cast(_EXACT)


def rough_amounts(text: pa.ChunkedArray, mark: str) -> np.ndarray:
    """As floats, which will do for a sieve."""
    return np.array(pc.fill_null(read_amounts(text, mark).cast(pa.float64()), 0))


def _upper(rows: pa.Table, column: str | None) -> pa.Array:
    return pc.fill_null(pc.utf8_upper(rows[column]), "") if column else pa.repeat("", len(rows))
