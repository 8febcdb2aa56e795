from .batch import Batch as Batch
from .clearing import finish_clearing as finish_clearing
from .control_totals import (
    Count as Count,
    claimed_sum as claimed_sum,
    counted_total as counted_total,
    total_options as total_options,
    totalled_column as totalled_column,
)
from .decisions import (
    RETIRED as RETIRED,
    RETIRED_UNACCEPTED as RETIRED_UNACCEPTED,
    DeliveryDecision as DeliveryDecision,
    SourceRow as SourceRow,
    in_force as in_force,
    unreleased as unreleased,
)
from .held import (
    Copy as Copy,
    Holds as Holds,
    describe as describe,
    open_attempts as open_attempts,
    read_holds as read_holds,
    stake_of as stake_of,
    ways_out as ways_out,
    without_values as without_values,
)
from .hold import Amount as Amount, Hold as Hold, Stake as Stake
from .records import (
    LEDGER as LEDGER,
    Accepted as Accepted,
    Attempt as Attempt,
    Ledger as Ledger,
    SourceFile as SourceFile,
    accepted_path as accepted_path,
)
from .register import (
    STATUSES as STATUSES,
    Retirement as Retirement,
    known_deliveries as known_deliveries,
    retire_superseded as retire_superseded,
    story_of as story_of,
)
from .release import Release as Release
from .renames import Renames as Renames
from .renaming import carry_over as carry_over, clashing_ids as clashing_ids
from .undoing import Undoing as Undoing
from .verification import (
    Verification as Verification,
    in_words as in_words,
    verified_against as verified_against,
)
