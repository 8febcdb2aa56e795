"""What goes wrong in the shops, each beside what a run ought to make of it."""

from datetime import date

import numpy as np

from .betting import LOST, Trade
from .extract import Extracts
from .planter import Planter, Strike
from .restatement import Restatement
from .tills import SALE, Takings


def in_betting(
    planter: Planter, day: date, trade: Trade, extracts: Extracts, restatement: Restatement
) -> None:
    """At most one fault to a slip, and only where no later version of a bet could fix it."""
    slips, bets, slip_of_bet = extracts.slip, extracts.retail_bet, trade.slip_of_bet
    is_finished = trade.bets.is_finished_by(trade.closing)[: len(slip_of_bet)]
    final = np.bincount(slip_of_bet, ~is_finished) == 0
    deal = planter.dealer(day, "slips", len(trade.slips))

    def first_bet(strike: Strike) -> Strike:
        return Strike(strike.fault, np.searchsorted(slip_of_bet, strike.rows))

    def every_bet(strike: Strike) -> Strike:
        return Strike(strike.fault, np.flatnonzero(np.isin(slip_of_bet, strike.rows)))

    wrong = deal("slip total differs from its bets", 20, final)
    slips.misstate(wrong, "total_stake", 50 * planter.chance(day).integers(1, 20, len(wrong.rows)))
    slips.expect_break(wrong, "slip_vs_bets", "SLIP_MISMATCH")

    # With the slip and all its bets out of Silver, neither side has anything to differ over.
    lost = deal("slip never comes", 5, final)
    slips.lose(lost)
    bets.expect(every_bet(lost), "quarantine", "PARENT_MISSING")

    unreadable = deal("unparseable slip time", 5, final)
    slips.spoil(unreadable, "placed_at", "0000-00-00 00:00:00", "BAD_VALUE")
    bets.expect(every_bet(unreadable), "quarantine", "PARENT_QUARANTINED")

    for fault, column, text, reason in (
        ("unparseable stake", "stake", "2.50 e/w", "BAD_VALUE"),
        ("disallowed bet status", "status", "disputed", "NOT_ALLOWED"),
        ("bet without a number", "bet_number", None, "MISSING_KEY"),
    ):
        spoiled = first_bet(deal(fault, 5, final))
        bets.spoil(spoiled, column, text, reason)
        bets.expect_break(spoiled, "slip_vs_bets", "QUARANTINED")

    slips.repeat(deal("repeated slip", 10, final))
    bets.repeat(first_bet(deal("repeated bet", 10, final)))

    if planter.has_tomorrow(day):
        bets.delay(first_bet(deal("late bet", 10, final)))
        overtaken = deal("bets before their slip", 10, final)
        slips.delay(overtaken)
        bets.expect(every_bet(overtaken), "current", "CURRENT")

    if restatement.covers(day):
        on_paper = deal("slip keyed in after the close", 20, final)
        restatement.key_in_late(extracts, on_paper, every_bet(on_paper))
        first = np.searchsorted(slip_of_bet, np.arange(len(trade.slips)))
        has_lost = final & (trade.bets.result[first] == LOST)
        restatement.resettle(bets, first_bet(deal("bet resettled after the close", 10, has_lost)))


def in_tills(planter: Planter, day: date, takings: Takings, extracts: Extracts) -> None:
    """A shift has one reason at most for not balancing."""
    cash, shifts, rng = extracts.cash_movement, extracts.shift, planter.chance(day, "counts")
    deal = planter.dealer(day, "cash", len(takings.cash))
    cash.repeat(deal("repeated cash movement", 10))
    if planter.has_tomorrow(day):
        cash.delay(deal("late cash movement", 10))

    # Only sales, so that two in one shift cannot cancel out.
    spoiled = deal("misspelt currency", 5, takings.cash.kind == SALE)
    cash.spoil(spoiled, "currency", "GPB", "NOT_ALLOWED")
    cash.expect_break(spoiled, "cash_vs_shift", "QUARANTINED")

    balanced = np.ones(len(takings.shifts), bool)
    balanced[takings.cash.till[spoiled.rows]] = False
    deal = planter.dealer(day, "shifts", len(takings.shifts))

    for fault, per_million, sign, cause in (
        ("till short", 10_000, -1, "CASH_SHORT"),
        ("till over", 4_000, 1, "CASH_OVER"),
    ):
        miscounted = deal(fault, per_million, balanced)
        error = 10 * rng.integers(1, 300, len(miscounted.rows))
        shifts.misstate(miscounted, "counted_close", sign * error)
        shifts.expect_break(miscounted, "cash_vs_shift", cause)

    abandoned = deal("shift never closed", 1_000, balanced)
    shifts.lose(abandoned)
    shifts.expect_break(abandoned, "cash_vs_shift", "SHIFT_NOT_CLOSED")

    # The open version stands, and the break must not blame the cashier for it.
    unreadable = deal("unparseable count", 500, balanced)
    shifts.spoil(unreadable, "counted_close", "see note", "BAD_VALUE")
    shifts.expect_break(unreadable, "cash_vs_shift", "STALE_VERSION")
