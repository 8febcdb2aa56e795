"""The betting shops: each day's slips, bets, tills and bankings, and what goes wrong with them."""

from lakeweir.generate import Request, Sender

from ..kit import chance, share_of_week
from . import faults
from .bank import Bank
from .betting import Book
from .estate import Estate
from .extract import Outbox
from .planter import Planter
from .restatement import Restatement
from .snapshots import send_snapshots
from .tills import Tills

# Averages of this world, which turn the rows asked for into a number of slips.
_ROWS_PER_SLIP = 4.1
_ROWS_PER_SHOP_AND_DAY = 9


def generate(request: Request, sender: Sender) -> None:
    estate = Estate.sized_for(request)
    book, tills, bank = Book(estate), Tills(estate), Bank(request, sender)
    planter, outbox = Planter(request), Outbox(sender)
    restatement = Restatement(request, sender)

    send_snapshots(estate, request, sender)
    for day, slips in zip(request.dates, _slips_by_day(request, estate), strict=True):
        rng = chance(request.seed, "retail", day)
        trade = book.trade(rng, day, slips)
        takings = tills.cash_up(rng, day, trade)

        extracts = outbox.extracts(estate, trade, takings)
        faults.in_betting(planter, day, trade, extracts, restatement)
        faults.in_tills(planter, day, takings, extracts)
        bank.receive(rng, planter, day, extracts.float_movement)

        outbox.send(planter, day, extracts)
        bank.send_statement(planter, day)
    restatement.send()


def _slips_by_day(request: Request, estate: Estate) -> list[int]:
    fixed = estate.shops * request.days * _ROWS_PER_SHOP_AND_DAY
    slips = (request.rows - fixed) / _ROWS_PER_SLIP
    shares = [share_of_week(day) for day in request.dates]
    return [max(1, round(slips * share / sum(shares))) for share in shares]
