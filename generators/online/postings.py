"""What a product asks of the wallet, and the item that each posting is in that product's check."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..kit import Ints, Mask, ids, keys, labels, money, times
from .columns import Columns
from .faults import Fault
from .world import PROVIDERS, World

Product = IntEnum("Product", "casino sportsbook payment promotion", start=0)
Pocket = IntEnum("Pocket", "cash bonus", start=0)
Movement = IntEnum("Movement", "stake win void deposit withdrawal refund chargeback grant", start=0)

ITEM_KEYS = {
    Product.casino: ("operator_id", "provider", "reference", "kind"),
    Product.sportsbook: ("operator_id", "reference", "kind"),
    Product.payment: ("operator_id", "reference"),
}
_REFERENCE_PREFIXES = ("R-", "B-", "P-", "CAMPAIGN-")


def names(choices: type[IntEnum], chosen: Ints) -> pa.Array:
    return labels([choice.name for choice in choices], chosen)


@dataclass(frozen=True)
class Postings(Columns):
    product: Ints
    provider: Ints
    reference: Ints
    kind: Ints
    player: Ints
    pocket: Ints
    day: Ints
    at: Ints
    pence: Ints
    is_sound: Mask
    """The product reports it truly, so a fault planted here would be the item's only one."""

    @classmethod
    def of(cls, **fields: Ints | Mask | int) -> Self:
        """One value stands for a column of them. Where no money moves, nothing is posted."""
        fields = {"provider": 0, "pocket": Pocket.cash} | fields
        postings = cls(**dict(zip(fields, np.broadcast_arrays(*fields.values()), strict=True)))
        return postings[postings.pence != 0]

    @property
    def account(self) -> Ints:
        return self.player * len(Pocket) + self.pocket

    def table(self, world: World) -> pa.Table:
        prefix = labels(_REFERENCE_PREFIXES, self.product)
        is_casino = self.product == Product.casino
        return pa.table(
            {
                **world.account_of(self.player),
                "pocket": names(Pocket, self.pocket),
                "posted_at": times(self.at),
                "booked_on": world.dates(self.day),
                "product": names(Product, self.product),
                "provider": pc.if_else(is_casino, labels(PROVIDERS, self.provider), None),
                "reference": pc.binary_join_element_wise(prefix, ids("", self.reference), ""),
                "kind": names(Movement, self.kind),
                "amount": money(self.pence),
            }
        )

    def expect_breaks(self, world: World, fault: Fault, cause: str) -> None:
        """One for each posting that is made by the last day."""
        for product, item_key in ITEM_KEYS.items():
            if len(own := self[(self.product == product) & (self.day < world.days)]):
                items = keys(own.table(world), item_key)
                fault.expect("break", f"{product.name}_vs_wallet", items, cause)
