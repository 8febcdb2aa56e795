from .confirmations import Confirmation as Confirmation
from .history import (
    CURRENT_STATE as CURRENT_STATE,
    RUNS as RUNS,
    CurrentState as CurrentState,
    Run as Run,
    Tariff as Tariff,
    inputs_version as inputs_version,
    read_current_state as read_current_state,
)
from .ledger_index import (
    LakeBehindError as LakeBehindError,
    LedgerIndex as LedgerIndex,
    Shortfall as Shortfall,
    find_shortfall as find_shortfall,
    read_copy as read_copy,
)
from .loaded import LOADED as LOADED, Loaded as Loaded
from .lost_records import copying_index as copying_index
from .progress import forget_progress as forget_progress
