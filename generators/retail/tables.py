"""The day as PostgreSQL's tables hold it."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..kit import labels, money, times
from .betting import OPEN, SPORTS, STATUSES, Trade
from .clock import shift_at, shift_id
from .estate import Estate
from .tills import BANKING, CASH_KINDS, FLOAT_KINDS, Cash, Floats, Shifts


def slip(estate: Estate, trade: Trade) -> pa.Table:
    slips = trade.slips
    return pa.table(
        {
            "shop_id": estate.shop_id(slips.shop),
            "slip_id": slips.slip_id,
            "terminal_id": slips.terminal_id,
            "shift_id": shift_id(trade.day, shift_at(trade.day, slips.placed_at)),
            "placed_at": times(slips.placed_at),
            "total_stake": money(slips.total_stake),
            "currency": estate.currency(slips.shop),
        }
    )


def retail_bet(estate: Estate, trade: Trade) -> pa.Table:
    """Each bet as it stood at closing time."""
    bets = trade.bets
    is_open = bets.settled_at >= trade.closing
    return pa.table(
        {
            "shop_id": estate.shop_id(bets.shop),
            "slip_id": bets.slip_id,
            "bet_number": bets.bet_number,
            "updated_at": times(bets.last_change_before(trade.closing)),
            "sport": labels(list(SPORTS), bets.sport),
            "status": labels(STATUSES, np.where(is_open, OPEN, bets.result)),
            "placed_at": times(bets.placed_at),
            "settled_at": times(bets.settled_at, missing=is_open),
            "paid_at": times(bets.paid_at, missing=bets.paid_at >= trade.closing),
            "stake": money(bets.stake),
            "winnings": money(bets.winnings, missing=is_open),
            "currency": estate.currency(bets.shop),
        }
    )


def cash_movement(estate: Estate, day: date, cash: Cash) -> pa.Table:
    return pa.table(
        {
            "shop_id": estate.shop_id(cash.shop),
            "movement_id": cash.movement_id,
            "shift_id": shift_id(day, cash.shift),
            "slip_id": cash.slip_id,
            "kind": labels(CASH_KINDS, cash.kind),
            "moved_at": times(cash.moved_at),
            "amount": money(cash.amount),
            "currency": estate.currency(cash.shop),
        }
    )


def float_movement(estate: Estate, day: date, floats: Floats) -> pa.Table:
    """A banking leaves the safe and not the till, so it has a bag where others have a shift."""
    shop_id, is_banking = estate.shop_id(floats.shop), floats.kind == BANKING
    bag = pc.binary_join_element_wise("BAG", shop_id, f"{day:%Y%m%d}", "-")
    return pa.table(
        {
            "shop_id": shop_id,
            "movement_id": floats.movement_id,
            "shift_id": pa.array(shift_id(day, floats.shift), mask=is_banking),
            "bag_reference": pc.if_else(is_banking, bag, None),
            "kind": labels(FLOAT_KINDS, floats.kind),
            "moved_at": times(floats.moved_at),
            "amount": money(floats.amount),
            "currency": estate.currency(floats.shop),
        }
    )


def shift(estate: Estate, day: date, shifts: Shifts) -> pa.Table:
    """Two versions of each: first all the closed ones, and then all as they were when opened."""
    both = shifts + shifts
    is_open = np.arange(len(both)) >= len(shifts)
    return pa.table(
        {
            "shop_id": estate.shop_id(both.shop),
            "shift_id": shift_id(day, both.shift),
            "updated_at": times(np.where(is_open, both.opened_at, both.closed_at)),
            "cashier_id": both.cashier_id,
            "opened_at": times(both.opened_at),
            "closed_at": times(both.closed_at, missing=is_open),
            "opening_float": money(both.opening_float),
            "counted_close": money(both.counted_close, missing=is_open),
            "currency": estate.currency(both.shop),
        }
    )
