from .bridge import (
    Bridged as Bridged,
    ChangedRow as ChangedRow,
    Part as Part,
    bridge_of as bridge_of,
)
from .dating import dates_of as dates_of, period_tables as period_tables
from .figures import figures_of as figures_of, undated_rows as undated_rows
from .kept import (
    BREAKS_KEPT as BREAKS_KEPT,
    PINS as PINS,
    PROJECT as PROJECT,
    Keeper as Keeper,
    copy_kept as copy_kept,
    forget_unrecorded as forget_unrecorded,
    is_kept_already as is_kept_already,
    kept_files as kept_files,
    read_kept as read_kept,
    read_pins as read_pins,
    replace_kept as replace_kept,
    table_file as table_file,
    unpack_project as unpack_project,
    verified_copy as verified_copy,
)
from .period import Period as Period
from .records import (
    Acknowledgement as Acknowledgement,
    BreakTotal as BreakTotal,
    Change as Change,
    Close as Close,
    Figure as Figure,
    KeptFile as KeptFile,
    OpenItem as OpenItem,
    Restatement as Restatement,
)
from .register import (
    ClosedPeriod as ClosedPeriod,
    closed_periods as closed_periods,
    find_close as find_close,
    last_acknowledgement as last_acknowledgement,
    latest_closes as latest_closes,
    unacknowledged as unacknowledged,
)
from .restated import check_closed as check_closed, compared as compared
from .sources import Books as Books, Pins as Pins
from .tables import (
    IN_PERIOD as IN_PERIOD,
    ROWS as ROWS,
    Dating as Dating,
    Origin as Origin,
    PeriodTable as PeriodTable,
)
