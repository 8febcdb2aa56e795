"""Slips and their bets. A bet's whole life is drawn when it is placed, and told day by day."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from ..kit import Ints, Mask
from .clock import CLOSING, NEVER, arrivals, opening
from .columns import Columns, Serial, count_off, totals
from .estate import Estate

STATUSES = ("open", "won", "lost", "void")
OPEN, WON, LOST, VOID = range(4)
SPORTS = {"horse_racing": 0.46, "football": 0.3, "greyhounds": 0.16, "numbers": 0.08}

_STAKES = {50: 0.1, 1_00: 0.2, 2_00: 0.2, 5_00: 0.26, 10_00: 0.15, 20_00: 0.07, 100_00: 0.02}
_ODDS_IN_TENTHS = (15, 20, 25, 30, 40, 50, 70, 110, 210)
_RETURN_TO_PLAYER, _VOID, _UNCLAIMED = 0.86, 0.015, 0.01

# The chance of waiting no days, one day and so on: for the result, and then for the customer.
_DAYS_TO_SETTLE = (0.88, 0.08, 0.03, 0.01)
_DAYS_TO_COLLECT = (0.75, 0.17, 0.05, 0.03)


@dataclass(frozen=True)
class Slips(Columns):
    shop: Ints
    slip_id: Ints
    terminal_id: Ints
    placed_at: Ints
    total_stake: Ints


@dataclass(frozen=True)
class Bets(Columns):
    shop: Ints
    slip_id: Ints
    bet_number: Ints
    sport: Ints
    stake: Ints
    result: Ints
    winnings: Ints
    placed_at: Ints
    settled_at: Ints
    paid_at: Ints

    def is_finished_by(self, moment: int) -> Mask:
        return np.where(self.paid_at == NEVER, self.settled_at, self.paid_at) < moment

    def last_change_before(self, moment: int) -> Ints:
        settled_or_placed = np.where(self.settled_at < moment, self.settled_at, self.placed_at)
        return np.where(self.paid_at < moment, self.paid_at, settled_or_placed)


@dataclass(frozen=True)
class Trade:
    """One day over the counter."""

    day: date
    slips: Slips
    bets: Bets
    """Those placed today, and then the older ones that were settled or paid today."""
    slip_of_bet: Ints
    """For each bet placed today, the position of its slip."""

    @property
    def closing(self) -> int:
        return opening(self.day) + CLOSING


class Book:
    """Takes bets, and remembers those that have yet to be settled or paid."""

    def __init__(self, estate: Estate) -> None:
        self._estate = estate
        self._slip_ids = Serial(estate.shops)
        self._unfinished: Bets | None = None

    def trade(self, rng: np.random.Generator, day: date, count: int) -> Trade:
        slip_of_bet = np.repeat(np.arange(count), rng.geometric(2 / 3, count))
        stake = rng.choice(list(_STAKES), len(slip_of_bet), p=list(_STAKES.values()))
        shop = rng.choice(self._estate.shops, count, p=self._estate.custom)
        slips = Slips(
            shop=shop,
            slip_id=self._slip_ids.take(shop),
            terminal_id=1 + rng.integers(0, self._estate.terminals[shop]),
            placed_at=arrivals(rng, day, count),
            total_stake=totals(slip_of_bet, stake, count),
        )
        bets = _bets(rng, day, slips, slip_of_bet, stake)
        if self._unfinished:
            bets += self._unfinished

        closing = opening(day) + CLOSING
        self._unfinished = bets[~bets.is_finished_by(closing)]
        changed = bets[bets.last_change_before(closing) >= opening(day)]
        return Trade(day, slips, changed, slip_of_bet)


def _bets(rng: np.random.Generator, day: date, slips: Slips, slip: Ints, stake: Ints) -> Bets:
    count, placed_at = len(slip), slips.placed_at[slip]
    odds = rng.choice(_ODDS_IN_TENTHS, count)
    result = np.where(rng.random(count) < _RETURN_TO_PLAYER * 10 / odds, WON, LOST)
    result[rng.random(count) < _VOID] = VOID

    settles_in = rng.choice(len(_DAYS_TO_SETTLE), count, p=_DAYS_TO_SETTLE)
    paid_in = settles_in + rng.choice(len(_DAYS_TO_COLLECT), count, p=_DAYS_TO_COLLECT)
    settled_at = _while_open(rng, day, settles_in, after=placed_at)
    paid_at = _while_open(rng, day, paid_in, after=settled_at)
    paid_at[(result == LOST) | (rng.random(count) < _UNCLAIMED)] = NEVER
    return Bets(
        shop=slips.shop[slip],
        slip_id=slips.slip_id[slip],
        bet_number=count_off(np.bincount(slip)),
        sport=rng.choice(len(SPORTS), count, p=list(SPORTS.values())),
        stake=stake,
        result=result,
        winnings=np.where(result == WON, stake * odds // 10, 0),
        placed_at=placed_at,
        settled_at=settled_at,
        paid_at=paid_at,
    )


def _while_open(rng: np.random.Generator, day: date, days_on: Ints, after: Ints) -> Ints:
    """A time in opening hours that many days on, and sooner rather than later."""
    opens = np.array([opening(day + timedelta(days=n)) for n in range(days_on.max() + 1)])[days_on]
    earliest = np.maximum(opens, after)
    wait = (opens + CLOSING - earliest) * rng.random(len(after)) ** 3
    moment: Ints = earliest + wait.astype(np.int64)
    return moment
