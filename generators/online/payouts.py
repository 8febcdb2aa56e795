"""A gateway pays each batch out by currency, and the bank books it on the next banking day."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..kit import Ints, ids, labels, money
from .columns import Columns
from .faults import Faults
from .gateways import Lines
from .outbox import Outbox
from .world import CURRENCIES, GATEWAYS, World

_CHECK = "payout_vs_bank"
_DUE_IN = 2  # Banking days, as the check allows.
_RESERVE_PERCENT, _RESERVE_DAYS = 5, 14
_DISPUTE_FEE = 1500
_STRANGERS = 9_000_000


@dataclass(frozen=True)
class Remittances(Columns):
    number: Ints
    gateway: Ints
    currency: Ints
    reserve: Ints
    adjustment: Ints
    paid: Ints

    @property
    def references(self) -> pa.Array:
        return ids("PO-", self.number)


class Payouts:
    def __init__(self, world: World, faults: Faults, outbox: Outbox) -> None:
        self._world = world
        self._faults = faults
        self._outbox = outbox
        nothing = np.zeros(len(GATEWAYS) * len(CURRENCIES), np.int64)
        self._withheld = deque([nothing] * _RESERVE_DAYS)
        self._released = nothing

    def pay(self, day: int, batch: Lines) -> None:
        world, payouts = self._world, self._remittances(day, batch)
        value_day = world.banking_days_after(day, 1)
        paid_on = world.dates(np.full(len(payouts), day))
        rows = {
            "gateway": labels(GATEWAYS, payouts.gateway),
            "payout_id": ids("", payouts.number),
            "batch": paid_on.cast(pa.string()),
            "paid_on": paid_on,
            "value_on": world.dates(np.full(len(payouts), value_day)),
            "bank_reference": payouts.references,
            "currency": labels(CURRENCIES, payouts.currency),
            "reserve": money(payouts.reserve),
            "adjustment": money(payouts.adjustment),
            "paid": money(payouts.paid),
        }
        self._outbox.put("payout", pa.table(rows), day)
        if value_day >= world.days:
            on_the_way = payouts.references
            self._faults.sender.expect("not banked yet", "break", _CHECK, on_the_way, "IN_TRANSIT")
        self._book(value_day, self._as_received(day, payouts))

    def _remittances(self, day: int, batch: Lines) -> Remittances:
        """The batch's net, less the growth of the rolling reserve, plus any adjustment."""
        net = np.zeros_like(self._released)
        np.add.at(net, batch.gateway * len(CURRENCIES) + batch.currency, batch.gross - batch.fee)
        self._withheld.append(np.maximum(net, 0) * _RESERVE_PERCENT // 100)
        # What is released waits for the next payout in its currency.
        released = self._released + self._withheld.popleft()
        self._released = released * (net == 0)
        reserve = self._withheld[-1] - released
        adjustment = -_DISPUTE_FEE * (self._world.chance("disputes", day).random(len(net)) < 0.05)
        paid = net - reserve + adjustment
        gateway, currency = np.divmod(np.arange(len(net)), len(CURRENCIES))
        number = (day + 1) * 100 + np.arange(len(net))
        payouts = Remittances(number, gateway, currency, reserve, adjustment, paid)
        return payouts[(net != 0) & (paid != 0)]

    def _as_received(self, day: int, payouts: Remittances) -> Remittances:
        is_due = self._world.banking_days_after(day, _DUE_IN) < self._world.days
        candidates = self._faults.among("payout", day, len(payouts))

        missing = candidates.take("payout missing at the bank", is_due)
        missing.expect("break", _CHECK, payouts[missing.rows].references, "MISSING_IN_BANK")

        stray = candidates.take("unidentified bank line", is_due)
        alike = payouts[stray.rows]
        strangers = replace(alike, number=alike.number + _STRANGERS, paid=abs(alike.paid) // 7 + 1)
        stray.expect("break", _CHECK, strangers.references, "UNIDENTIFIED_BANK_LINE")

        arrived = np.delete(np.arange(len(payouts)), missing.rows)
        return Remittances.joined([payouts[arrived], strangers])

    def _book(self, day: int, received: Remittances) -> None:
        received = received[np.argsort(received.currency, kind="stable")]
        currency, booked_on = received.currency, self._world.dates(np.full(len(received), day))
        payer = labels([f"{name.upper()} LTD REF" for name in GATEWAYS], received.gateway)
        rows = {
            "account": labels([f"ONLINE-{code}" for code in CURRENCIES], currency),
            "statement": booked_on.cast(pa.string()),
            "line": np.arange(len(received)) - np.searchsorted(currency, currency) + 1,
            "booked_on": booked_on,
            "value_on": booked_on,
            "amount": money(received.paid),
            "currency": labels(CURRENCIES, currency),
            "narrative": pc.binary_join_element_wise(payer, received.references, " "),
        }
        self._outbox.put("bank_line", pa.table(rows), day)
