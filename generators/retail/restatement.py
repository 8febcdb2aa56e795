"""What head office hears of only after the first month is closed, and what that must change.

Neither fault makes or mends a break, so the rest of the answer key holds before and after.
"""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from typing import Any

import pyarrow as pa

from lakeweir.generate import Request, Sender

from .extract import Extract, Extracts
from .planter import Strike

Row = dict[str, Any]
_RETURN = 4
"""Of each pound staked on a bet that turns out to have won, at 3 to 1."""


class Restatement:
    def __init__(self, request: Request, sender: Sender) -> None:
        self._request, self._sender = request, sender
        self._period = f"{request.start:%Y-%m}"
        self._waiting: dict[tuple[str, str], list[pa.Table]] = defaultdict(list)

    def covers(self, day: date) -> bool:
        return f"{day:%Y-%m}" == self._period

    def key_in_late(self, extracts: Extracts, slips: Strike, bets: Strike) -> None:
        """Paper slips: the till took the cash on the day, and nobody typed in the bets."""
        for slip in self._withhold(extracts.slip, slips):
            moved = {"rows": 1, "total_stake": slip["total_stake"]}
            self._expect(slips, "LATE_ROWS", slip, {("silver.slip", c): moved[c] for c in moved})
        for bet in self._withhold(extracts.retail_bet, bets):
            self._expect(bets, "LATE_ROWS", bet, _figures(bet))

    def resettle(self, bets: Extract, lost: Strike) -> None:
        """Bets that were settled as lost, and had won. Nobody has come for the winnings yet."""
        for was in bets.rows.take(lost.rows).to_pylist():
            won = {"status": "won", "winnings": was["stake"] * _RETURN}
            now = was | won | {"updated_at": self._request.as_of}
            self._waiting[bets.entity, "resettled"].append(
                pa.Table.from_pylist([now], bets.rows.schema)
            )
            before = _figures(was)
            moved = {name: amount - before[name] for name, amount in _figures(now).items()}
            self._expect(lost, "CORRECTED", now, moved)

    def send(self) -> None:
        as_of = self._request.as_of
        for (entity, name), parts in self._waiting.items():
            rows = pa.concat_tables(parts)
            self._sender.deliver_after_close(entity, f"{name}-{as_of.date()}", rows, as_of)

    def _withhold(self, extract: Extract, strike: Strike) -> list[Row]:
        extract.lose(strike)
        if rows := extract.rows.take(strike.rows):
            self._waiting[extract.entity, "paper"].append(rows)
        return list(rows.to_pylist())

    def _expect(
        self, strike: Strike, cause: str, row: Row, moved: dict[tuple[str, str], Decimal | int]
    ) -> None:
        for (table, column), amount in moved.items():
            if amount:
                figure = table, column, None if column == "rows" else row["currency"]
                self._sender.expect_restated(strike.fault, self._period, figure, cause, amount)


def _figures(bet: Row) -> dict[tuple[str, str], Decimal | int]:
    """What a bet adds to each figure of a month in which it was both placed and finished."""
    stake, winnings = bet["stake"], bet["winnings"]
    stood = 0 if bet["status"] == "void" else stake
    own = {"rows": 1, "stake": stake, "winnings": winnings}
    daily = {"handle": stood, "settled_stake": stood, "winnings": winnings, "ggr": stood - winnings}
    tables = {"silver.retail_bet": own, "gold.fct_retail_bet": own, "gold.daily_retail_bets": daily}
    return {(table, c): amount for table, sums in tables.items() for c, amount in sums.items()}
