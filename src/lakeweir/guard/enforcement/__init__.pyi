from .final_totals import (
    TEARDOWNS as TEARDOWNS,
    FinalTotals as FinalTotals,
    save_final_totals as save_final_totals,
)
from .kill_switch import would_delete as would_delete
from .second_line import (
    CLEARED as CLEARED,
    NOTES as NOTES,
    Cleared as Cleared,
    Firing as Firing,
    FiringNote as FiringNote,
    has_fired as has_fired,
    is_about as is_about,
    was_cleared_since as was_cleared_since,
)
from .state import (
    Allowance as Allowance,
    Deleted as Deleted,
    Order as Order,
    Original as Original,
    Teardowns as Teardowns,
    read_switch as read_switch,
    read_teardowns as read_teardowns,
    why_nothing_may_start as why_nothing_may_start,
)
from .teardown import Teardown as Teardown
