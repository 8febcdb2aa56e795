"""The Gateway API's settlements: each banking day, a batch of the payments that have cleared."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..kit import Ints, ids, keys, labels, money
from .columns import Columns
from .faults import Fault, Faults
from .outbox import NEVER, Outbox
from .world import CURRENCIES, GATEWAYS, World

_CHECK = "payment_vs_settlement"
_CLEARS_IN, _DUE_IN = (1, 2), 2  # Banking days: what each gateway takes, and what the check allows.
_FEE_BASIS_POINTS, _FEE_PENCE = np.array([140, 110]), 10
_STRANGERS = 9_000_000_000


@dataclass(frozen=True)
class Lines(Columns):
    gateway: Ints
    reference: Ints
    currency: Ints
    day: Ints
    gross: Ints

    @property
    def fee(self) -> Ints:
        fee: Ints = np.abs(self.gross) * _FEE_BASIS_POINTS[self.gateway] // 10_000 + _FEE_PENCE
        return fee

    def payment_columns(self) -> dict[str, pa.Array]:
        return {
            "gateway": labels(GATEWAYS, self.gateway),
            "gateway_reference": ids("GW-", self.reference),
        }

    def items(self) -> pa.Array:
        columns = self.payment_columns()
        return keys(pa.table(columns), columns)


class Gateways:
    def __init__(self, world: World, faults: Faults, outbox: Outbox) -> None:
        self._world = world
        self._faults = faults
        self._outbox = outbox
        self._clearing: list[Lines] = []

    def settling_day(self, day: int, gateway: Ints) -> Ints:
        return np.array([self._world.banking_days_after(day, n) for n in _CLEARS_IN])[gateway]

    def accept(self, day: int, lines: Lines) -> None:
        """One line for each of the day's payments that our own records have right."""
        waiting = lines[lines.day >= self._world.days].items()
        self._faults.sender.expect(
            "not settled yet", "break", _CHECK, waiting, "SETTLEMENT_NOT_DUE"
        )
        self._missettle(day, lines)
        # A gateway may settle one payment in two lines, which is no fault.
        is_split = self._world.chance("splits", day).random(len(lines)) < 0.03
        first_part = lines.gross // 3 * is_split
        self._clearing.append(replace(lines, gross=first_part)[is_split])
        self._clearing.append(replace(lines, gross=lines.gross - first_part))

    def accept_unmatched(self, lines: Lines, fault: Fault, cause: str) -> None:
        """Lines for which Silver will have no payment. Each is a break once it is settled."""
        self._clearing.append(lines)
        fault.expect("break", _CHECK, lines[lines.day < self._world.days].items(), cause)

    def settle(self, day: int) -> Lines:
        clearing = Lines.joined(self._clearing)
        self._clearing = [clearing[(clearing.day > day) & (clearing.day != NEVER)]]
        batch = clearing[clearing.day == day]
        batch = batch[np.argsort(batch.gateway, kind="stable")]
        rows = {
            **batch.payment_columns(),
            "batch": self._world.dates(batch.day).cast(pa.string()),
            "line": np.arange(len(batch)) - np.searchsorted(batch.gateway, batch.gateway) + 1,
            "settled_on": self._world.dates(batch.day),
            "currency": labels(CURRENCIES, batch.currency),
            "gross": money(batch.gross),
            "fee": money(batch.fee),
            "net": money(batch.gross - batch.fee),
        }
        self._outbox.put("settlement_line", pa.table(rows), day)
        return batch

    def _missettle(self, day: int, lines: Lines) -> None:
        """Only where the due date will have passed: until then, a shortfall is merely not due."""
        is_due = self._world.banking_days_after(day, _DUE_IN) < self._world.days
        candidates = self._faults.among("settlement_line", day, len(lines))

        def victims(name: str, *causes: str) -> Ints:
            fault = candidates.take(name, is_due, per_million=30)
            for cause in causes:
                fault.expect("break", _CHECK, lines[fault.rows].items(), cause)
            return fault.rows

        lines.day[victims("settlement never arrives", "SETTLEMENT_OVERDUE")] = NEVER
        lines.gross[victims("partial settlement", "PARTIAL_SETTLEMENT")] //= 2
        lines.gross[victims("settlement too large", "AMOUNT_MISMATCH")] *= 2
        # Currencies are never netted, so this is a break in each of the two.
        converted = victims("settled in another currency", *["CURRENCY_MISMATCH"] * 2)
        lines.currency[converted] = (lines.currency[converted] + 1) % len(CURRENCIES)

        stray = candidates.take("another merchant's settlement", is_due, per_million=30)
        alike = lines[stray.rows]
        strangers = replace(alike, reference=alike.reference + _STRANGERS)
        self.accept_unmatched(strangers, stray, "UNKNOWN_SETTLEMENT")
