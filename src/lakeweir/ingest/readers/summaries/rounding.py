"""How far a total may be from records that were rounded for display, as a spreadsheet's are."""

from collections.abc import Callable
from decimal import Decimal
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.ingest.readers.summaries.runs import Amounts
from lakeweir.project.values.currencies import EXPONENTS

_SPREAD = 1.5
"""In minor units, five standard deviations of the error of one rounded amount."""


class Rounding:
    def __init__(self, amounts: Amounts, currency: str | None) -> None:
        self._amounts, self._currency = amounts, currency

    def excuses(
        self, fits: Callable[[Decimal], bool], rows: tuple[float, float], count: int, currency: str
    ) -> bool:
        """Whether a total `fits` within what the records between these rows may have lost."""
        # Most totals that are wrong are so by far, and then no amount is read again.
        if not fits(Decimal(count) / 2):
            return False
        start, end = np.searchsorted(self._rows, (rows[0] + 1, rows[1]))
        records = self._records[start:end]
        codes = {*pc.unique(records["currency"]).to_pylist()}
        slacks = (self._slack(records, code, count) for code in codes & {currency} or codes)
        return fits(max(slacks, default=Decimal(0)))

    def _slack(self, records: pa.Table, code: str, count: int) -> Decimal:
        """Half a minor unit a record, and less where errors must cancel or a record could hide."""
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
