"""The Wallet API. Its balances follow the postings that it really made, right or wrong."""

import numpy as np
import pyarrow as pa

from ..kit import Ints, ids, keys, money
from .columns import rounded
from .faults import Fault, Faults
from .outbox import NEVER, Outbox
from .postings import ITEM_KEYS, Movement, Pocket, Postings, Product, names
from .world import Serial, World

_TXN_KEY = ("operator_id", "txn_id")
_BALANCE_KEY = ("operator_id", "player_id", "pocket", "balance_on")


class Wallet:
    def __init__(self, world: World, faults: Faults, outbox: Outbox) -> None:
        self._world = world
        self._faults = faults
        self._outbox = outbox
        self._serial = Serial()
        self._asked: list[Postings] = []
        self._balances = np.zeros(world.players * len(Pocket), np.int64)

    def post(self, postings: Postings) -> None:
        """For today, or for the later day on which a bet is settled."""
        self._asked.append(postings)

    def left_after(self, day: int, pocket: Pocket) -> Ints:
        """What each player would close with, if nothing more were posted."""
        balances = self._balances.copy()
        for asked in self._asked:
            np.add.at(balances, asked.account, asked.pence * (asked.day == day))
        return balances[pocket :: len(Pocket)]

    def close(self, day: int) -> None:
        self._grant_bonuses(day)
        asked = Postings.joined(self._asked)
        self._asked = [asked[asked.day > day]]
        made = self._mispost(day, asked[asked.day == day])
        np.add.at(self._balances, made.account, made.pence)
        unreadable = self._report_postings(day, made)
        self._report_balances(day, made, unreadable)

    def _grant_bonuses(self, day: int) -> None:
        """Enough to have paid for the day's bonus play."""
        left = self.left_after(day, Pocket.bonus)
        player = np.flatnonzero(left < 0)
        self.post(
            Postings.of(
                product=Product.promotion,
                reference=day // 7 + 1,
                kind=Movement.grant,
                player=player,
                pocket=Pocket.bonus,
                day=day,
                at=self._world.end_of(player, day - 1),
                pence=rounded(-1.0 * left[player], 500),
                is_sound=False,
            )
        )

    def _mispost(self, day: int, asked: Postings) -> Postings:
        candidates = self._faults.among("posting", day, len(asked))
        copies = np.ones(len(asked), np.int64)
        for product in ITEM_KEYS:
            own = asked.is_sound & (asked.product == product)
            missing = candidates.take(f"{product.name} posting missing", own)
            doubled = candidates.take(f"{product.name} posting doubled", own)
            wrong = candidates.take(f"{product.name} posting wrong", own)
            asked[missing.rows].expect_breaks(self._world, missing, "MISSING_IN_WALLET")
            asked[doubled.rows].expect_breaks(self._world, doubled, "DUPLICATE_POSTING")
            asked[wrong.rows].expect_breaks(self._world, wrong, "AMOUNT_MISMATCH")
            copies[missing.rows], copies[doubled.rows] = 0, 2
            asked.pence[wrong.rows] *= 10
        asked.is_sound[~candidates.spared] = False
        in_time_order = np.argsort(asked.at, kind="stable")
        return asked[np.repeat(in_time_order, copies[in_time_order])]

    def _report_postings(self, day: int, made: Postings) -> Postings:
        """Returns those that quarantine will hold."""
        world, outbox = self._world, self._outbox
        numbers = self._serial.numbers(world.operator[made.player])
        rows = made.table(world).add_column(0, "txn_id", ids("T-", numbers))
        candidates = self._faults.among("wallet_txn", day, len(made))
        delivered_on = np.full(len(made), day)

        late = candidates.take("late wallet row", day + 1 < world.days, per_million=30)
        delivered_on[late.rows] += 1
        late.expect("current", "wallet_txn", keys(rows.take(late.rows), _TXN_KEY), "CURRENT")

        repeated = candidates.take("repeated wallet row", per_million=20)
        copies = rows.take(repeated.rows)
        repeated.expect("duplicate", "wallet_txn", keys(copies, _TXN_KEY), "DUPLICATE")

        garbled = candidates.take("unparseable wallet amount", made.is_sound, per_million=5)
        delivered_on[garbled.rows] = NEVER
        outbox.put("wallet_txn", rows, delivered_on)
        outbox.put("wallet_txn", copies, day)
        sent = outbox.put_spoiled("wallet_txn", rows.take(garbled.rows), day, "amount", "NaN")
        garbled.expect("quarantine", "wallet_txn", keys(sent, _TXN_KEY), "BAD_VALUE")
        self._expect_gaps(day, garbled, made[garbled.rows])
        return made[garbled.rows]

    def _expect_gaps(self, day: int, fault: Fault, unreadable: Postings) -> None:
        """A quarantined posting is missed by its product, and by its balance unless two cancel."""
        unreadable.expect_breaks(self._world, fault, "QUARANTINED")
        gaps = np.zeros_like(self._balances)
        np.add.at(gaps, unreadable.account, unreadable.pence)
        items = keys(self._balance_rows(day, np.flatnonzero(gaps)), _BALANCE_KEY)
        fault.expect("break", "wallet_roll_forward", items, "QUARANTINED")

    def _report_balances(self, day: int, made: Postings, unreadable: Postings) -> None:
        """Of the pockets that moved. One that jumps stays wrong, so it breaks on one day only."""
        account = np.flatnonzero(np.bincount(made.account))
        candidates = self._faults.among("wallet_balance", day, len(account))
        jumped = candidates.take("balance jumps", ~np.isin(account, unreadable.account), 30)
        self._balances[account[jumped.rows]] += 2500
        rows = self._balance_rows(day, account)
        items = keys(rows.take(jumped.rows), _BALANCE_KEY)
        jumped.expect("break", "wallet_roll_forward", items, "BALANCE_BREAK")
        self._outbox.put("wallet_balance", rows, day)

    def _balance_rows(self, day: int, account: Ints) -> pa.Table:
        player, pocket = np.divmod(account, len(Pocket))
        return pa.table(
            {
                **self._world.account_of(player),
                "pocket": names(Pocket, pocket),
                "balance_on": self._world.dates(np.full(len(account), day)),
                "closing_balance": money(self._balances[account]),
            }
        )
