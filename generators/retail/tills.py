"""The cash. Each shop has one till, worked in two shifts, and here every one of them balances."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from ..kit import Ints
from .betting import VOID, Trade
from .clock import CLOSING, HANDOVER, MINUTE, opening, shift_at
from .columns import Columns, Serial, totals
from .estate import CASHIERS_PER_SHOP, Estate

CASH_KINDS = ("sale", "payout", "refund")
SALE, PAYOUT, REFUND = range(3)
FLOAT_KINDS = ("top_up", "safe_drop", "banking")
TOP_UP, SAFE_DROP, BANKING = range(3)

_BUNDLE, _NOTE = 50_00, 5_00


@dataclass(frozen=True)
class Cash(Columns):
    shop: Ints
    movement_id: Ints
    shift: Ints
    slip_id: Ints
    kind: Ints
    moved_at: Ints
    amount: Ints

    @property
    def till(self) -> Ints:
        """The position of each movement's shift among the day's."""
        return self.shop * 2 + self.shift


@dataclass(frozen=True)
class Floats(Columns):
    shop: Ints
    movement_id: Ints
    shift: Ints
    kind: Ints
    moved_at: Ints
    amount: Ints


@dataclass(frozen=True)
class Shifts(Columns):
    shop: Ints
    shift: Ints
    cashier_id: Ints
    opened_at: Ints
    closed_at: Ints
    opening_float: Ints
    counted_close: Ints


@dataclass(frozen=True)
class Takings:
    cash: Cash
    floats: Floats
    shifts: Shifts


class Tills:
    def __init__(self, estate: Estate) -> None:
        self._estate = estate
        self._cash_ids, self._float_ids = Serial(estate.shops), Serial(estate.shops)

    def cash_up(self, rng: np.random.Generator, day: date, trade: Trade) -> Takings:
        """A till that is down is topped up in bundles. Notes above its float go to the safe."""
        cash = self._cash(trade)
        shop, shift = np.divmod(np.arange(self._estate.shops * 2), 2)
        taken = totals(cash.till, cash.amount, len(shop))
        top_up = np.maximum(-(taken // _BUNDLE), 0) * _BUNDLE
        drop = (taken + top_up) // _NOTE * _NOTE

        opening_float = self._estate.opening_float[shop]
        ends_at = opening(day) + np.where(shift, CLOSING, HANDOVER)
        shifts = Shifts(
            shop=shop,
            shift=shift,
            cashier_id=1 + (day.toordinal() + shop + shift) % CASHIERS_PER_SHOP,
            opened_at=opening(day) + shift * HANDOVER,
            # Counting takes a while, so some late shifts close after midnight.
            closed_at=ends_at + rng.integers(10 * MINUTE, 45 * MINUTE, len(shop)),
            opening_float=opening_float,
            counted_close=opening_float + taken + top_up - drop,
        )
        return Takings(cash, self._floats(shifts, ends_at, top_up, drop), shifts)

    def _cash(self, trade: Trade) -> Cash:
        slips, paid = trade.slips, trade.bets[trade.bets.paid_at < trade.closing]
        is_void = paid.result == VOID
        shop = np.concatenate([slips.shop, paid.shop])
        moved_at = np.concatenate([slips.placed_at, paid.paid_at])
        return Cash(
            shop=shop,
            movement_id=self._cash_ids.take(shop),
            shift=shift_at(trade.day, moved_at),
            slip_id=np.concatenate([slips.slip_id, paid.slip_id]),
            kind=np.concatenate([np.full(len(slips), SALE), np.where(is_void, REFUND, PAYOUT)]),
            moved_at=moved_at,
            amount=np.concatenate(
                [slips.total_stake, -np.where(is_void, paid.stake, paid.winnings)]
            ),
        )

    def _floats(self, shifts: Shifts, ends_at: Ints, top_up: Ints, drop: Ints) -> Floats:
        """With the late shift, both of the day's drops are bagged for the bank."""
        bagged = totals(shifts.shop, drop, self._estate.shops)[shifts.shop] * shifts.shift
        amount = np.concatenate([top_up, -drop, -bagged])
        moved_at = np.concatenate([shifts.opened_at + MINUTE, ends_at, ends_at + 5 * MINUTE])
        moved = np.flatnonzero(amount)
        kind, till = np.divmod(moved, len(shifts))
        return Floats(
            shop=shifts.shop[till],
            movement_id=self._float_ids.take(shifts.shop[till]),
            shift=shifts.shift[till],
            kind=kind,
            moved_at=moved_at[moved],
            amount=amount[moved],
        )
