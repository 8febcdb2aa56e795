"""The Payments API. Players deposit enough to cover their play, and some take winnings out."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..kit import Ints, Mask, ids, keys, labels, money, times
from .columns import Columns, rounded
from .faults import Faults
from .gateways import Gateways, Lines
from .outbox import NEVER, Outbox
from .postings import Movement, Pocket, Postings, Product, names
from .wallet import Wallet
from .world import GATEWAYS, OPERATORS, Serial, World

_KEY = ("operator_id", "payment_id")
_WAYS_OUT = (Movement.withdrawal, Movement.refund, Movement.chargeback)


@dataclass(frozen=True)
class Transfers(Columns):
    number: Ints
    player: Ints
    kind: Ints
    is_declined: Mask
    gateway: Ints
    gateway_reference: Ints
    day: Ints
    at: Ints
    pence: Ints

    @property
    def moved(self) -> Ints:
        """Into the wallet."""
        return np.where(self.kind == Movement.deposit, self.pence, -self.pence) * ~self.is_declined

    def table(self, world: World) -> pa.Table:
        return pa.table(
            {
                "payment_id": ids("P-", self.number),
                **world.account_of(self.player),
                "kind": names(Movement, self.kind),
                "status": labels(("completed", "declined"), self.is_declined.astype(np.int64)),
                "paid_at": times(self.at),
                "gateway": labels(GATEWAYS, self.gateway),
                "gateway_reference": ids("GW-", self.gateway_reference),
                "amount": money(self.pence),
            }
        )

    def postings(self, is_sound: Mask | bool = False) -> Postings:
        return Postings.of(
            product=Product.payment,
            reference=self.number,
            kind=self.kind,
            player=self.player,
            day=self.day,
            at=self.at,
            pence=self.moved,
            is_sound=is_sound,
        )


class Payments:
    def __init__(
        self, world: World, faults: Faults, outbox: Outbox, wallet: Wallet, gateways: Gateways
    ) -> None:
        self._world = world
        self._faults = faults
        self._outbox = outbox
        self._wallet = wallet
        self._gateways = gateways
        self._serial = Serial()

    def take(self, day: int, deposits: int) -> None:
        transfers = self._transfers(day, deposits)
        lines = Lines(
            gateway=transfers.gateway,
            reference=transfers.gateway_reference,
            currency=self._world.currency[transfers.player],
            day=self._gateways.settling_day(day, transfers.gateway),
            gross=transfers.moved,
        )
        is_sound = self._report(day, transfers, lines)
        self._wallet.post(transfers.postings(is_sound))
        self._gateways.accept(day, lines[is_sound & ~transfers.is_declined])

    def _transfers(self, day: int, deposits: int) -> Transfers:
        world, rng = self._world, self._world.chance("payments", day)
        depositor = world.someone(rng, deposits)
        deposited = rounded(rng.lognormal(7.2, 0.8, deposits), 500)
        is_declined = rng.random(deposits) < 0.05
        left = self._wallet.left_after(day, Pocket.cash)
        np.add.at(left, depositor, deposited * ~is_declined)
        short = np.flatnonzero(left < 0)
        leaving = np.flatnonzero((left > 5000) & (rng.random(len(left)) < 0.25))

        player = np.concatenate([depositor, short, leaving])
        number = self._serial.numbers(world.operator[player])
        ways_out = rng.choice(_WAYS_OUT, len(leaving), p=(0.9, 0.07, 0.03))
        top_ups = rounded(-1.0 * left[short], 1000)
        return Transfers(
            number=number,
            player=player,
            kind=np.concatenate([np.full(deposits + len(short), Movement.deposit), ways_out]),
            is_declined=np.pad(is_declined, (0, len(player) - deposits)),
            gateway=rng.choice(len(GATEWAYS), len(player), p=(0.7, 0.3)),
            gateway_reference=700_000 + number * len(OPERATORS) + world.operator[player],
            day=np.full(len(player), day),
            at=world.sometime(rng, player, day),
            pence=np.concatenate([deposited, top_ups, left[leaving] // 2000 * 1000]),
        )

    def _report(self, day: int, transfers: Transfers, lines: Lines) -> Mask:
        """Returns which payments were spared a fault. The gateway settles the others regardless."""
        world, rows = self._world, transfers.table(self._world)
        candidates = self._faults.among("payment", day, len(transfers))
        is_completed = ~transfers.is_declined

        lost = candidates.take("payment never sent", is_completed)
        transfers[lost.rows].postings().expect_breaks(world, lost, "MISSING_IN_PRODUCT")
        self._gateways.accept_unmatched(lines[lost.rows], lost, "UNKNOWN_SETTLEMENT")

        mistyped = candidates.take("disallowed currency", is_completed & (lines.currency == 0), 20)
        transfers[mistyped.rows].postings().expect_breaks(world, mistyped, "QUARANTINED")
        self._gateways.accept_unmatched(lines[mistyped.rows], mistyped, "QUARANTINED")

        self._outbox.put("payment", rows, np.where(candidates.spared, day, NEVER))
        sent = self._outbox.put_spoiled("payment", rows.take(mistyped.rows), day, "currency", "GPB")
        mistyped.expect("quarantine", "payment", keys(sent, _KEY), "NOT_ALLOWED")
        return candidates.spared
