"""Adds up the records between a table's candidate lines, and says what rounding may explain."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.holds.conditions import Outcome, outcome
from lakeweir.ingest.readers.table.columns import Columns
from lakeweir.ingest.readers.table.shape import RecordShape
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values import numbers
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.shapes import number

_IN_MEMORY = 64 * 2**20
_MOST_STATES = 1000
_EXACT = pa.decimal128(38, 12)

Sums = dict[tuple[str, str, str], Decimal]
"""Sums by declared column, currency and direction. Without a direction column, the sign is used."""

_SPREAD = 1.5
"""Five standard deviations of the error of one rounded amount, in minor units."""


@dataclass
class Run:
    """The count and sums of consecutive records."""

    count: int = 0
    sums: Sums = field(default_factory=lambda: defaultdict(Decimal))
    largest: Decimal = Decimal(0)
    ends: list[tuple[Decimal, list[Decimal]]] = field(default_factory=list)
    """The running balance of its first and last records, each with the record's amounts."""


class Amounts:
    """Keeps the text of the amounts, and parses it only if there is a line to check."""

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
        """Return the records' sums before, between and after the given rows, minus `without`."""
        runs = [Run() for _ in range(len(between) + 1)]
        for kept, columns in self._kept():
            rows = kept.filter(~np.isin(kept["_source_row"], [*between, *without]))
            places = np.searchsorted(between, rows["_source_row"].to_numpy())
            for at, count in zip(*np.unique(places, return_counts=True), strict=True):
                runs[at].count += int(count)
            self._sum(runs, places, rows, columns)
            if columns.balance:
                self._note_ends(runs, places, rows, columns)
        return runs

    def one_by_one(self) -> pa.Table:
        """Return each non-zero amount with its row and currency, in the file's order."""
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
        """Return the rows that `where` leaves out, if its columns have few distinct values."""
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

    def _sum(self, runs: list[Run], places: np.ndarray, rows: pa.Table, columns: Columns) -> None:
        for column, name in columns.amounts.items():
            amounts = read_amounts(rows[column], self._mark)
            signs = pc.if_else(pc.less(amounts, 0), "-", "+")
            ways = _upper(rows, columns.direction) if columns.direction else signs
            keys = {"run": places, "currency": _upper(rows, columns.currency), "direction": ways}
            table = pa.table({**keys, "amount": amounts, "size": pc.abs(amounts)})
            groups = table.filter(amounts.is_valid()).group_by(list(keys), use_threads=False)
            for group in groups.aggregate([("amount", "sum"), ("size", "max")]).to_pylist():
                run = runs[group["run"]]
                run.sums[name, group["currency"], group["direction"]] += group["amount_sum"]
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
    """Parse amounts, giving null for a non-number. Scale and currency are not checked."""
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
    """Parse amounts as floats, which is exact enough for picking candidates."""
    return np.array(pc.fill_null(read_amounts(text, mark).cast(pa.float64()), 0))


def signed_amounts(rows: pa.Table, shape: RecordShape) -> np.ndarray:
    """Return each row's amount, money out negative, so a day's payout is not taken for a total."""
    first, *others = (rough_amounts(rows[name], shape.mark) for name in shape.columns.amounts)
    # A second column is a fee if rows fill both, and money out if they fill one or the other.
    beside = first[others[0] != 0] if len(others) == 1 else first[:0]
    is_either = len(beside) > 0 and 2 * np.count_nonzero(beside) <= len(beside)
    amounts: np.ndarray = abs(first) - abs(others[0]) if is_either else sum(others, first)
    if name := shape.columns.direction:
        ways = rows[name].to_pylist()
        inward = next(filter(None, ways), None)
        amounts = amounts * [1 if way in (inward, None) else -1 for way in ways]
    return amounts


def _upper(rows: pa.Table, column: str | None) -> pa.Array:
    return pc.fill_null(pc.utf8_upper(rows[column]), "") if column else pa.repeat("", len(rows))


class Rounding:
    """Allows a total to differ slightly from records that were rounded, as in a spreadsheet."""

    def __init__(self, amounts: Amounts, currency: str | None) -> None:
        self._amounts, self._currency = amounts, currency

    def excuses(
        self, fits: Callable[[Decimal], bool], rows: tuple[float, float], count: int, currency: str
    ) -> bool:
        """Whether rounding of the records between these rows can explain a total's difference."""
        # Most wrong totals are far out, and then the amounts need not be read again.
        if not fits(Decimal(count) / 2):
            return False
        start, end = np.searchsorted(self._rows, (rows[0] + 1, rows[1]))
        records = self._records[start:end]
        codes = {*pc.unique(records["currency"]).to_pylist()}
        slacks = (self._slack(records, code, count) for code in codes & {currency} or codes)
        return fits(max(slacks, default=Decimal(0)))

    def _slack(self, records: pa.Table, code: str, count: int) -> Decimal:
        """Return the rounding tolerance: up to half a penny a record, but below any amount."""
        exponent = EXPONENTS.get(code or self._currency or "", 2)
        amounts = records["amount"].filter(pc.equal(records["currency"], code)).to_numpy()
        units = np.round(amounts * 10**exponent, 3)
        if (units % 1).any():  # Amounts with more places than that were not rounded.
            return Decimal(0)
        # Whole pounds are seldom the result of rounding. Equal amounts all err the same way.
        _, times = np.unique(units[units % 100 != 0], return_counts=True)
        most = min(times.sum(), count) / 2
        slack = min(most, _SPREAD * np.linalg.norm(times), abs(units).min() - 1)
        return Decimal(int(slack)).scaleb(-exponent)

    @cached_property
    def _records(self) -> pa.Table:
        return self._amounts.one_by_one()

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.array(self._records["row"], float)
