from .applied import (
    named_decisions as named_decisions,
    read_applied as read_applied,
    unused_of as unused_of,
    with_decisions as with_decisions,
)
from .breaks import (
    Break as Break,
    Line as Line,
    meaning_of as meaning_of,
    named_breaks as named_breaks,
    open_breaks as open_breaks,
    unchecked as unchecked,
)
from .business import (
    BREAKS as BREAKS,
    GENERAL_CAUSES as GENERAL_CAUSES,
    Exposure as Exposure,
    by_currency as by_currency,
    exposures as exposures,
    groups_of as groups_of,
    result_of as result_of,
)
from .deciding import (
    approval_of as approval_of,
    match as match,
    withdrawal_of as withdrawal_of,
    write_off as write_off,
)
from .decisions import (
    KEYLESS as KEYLESS,
    BreakDecision as BreakDecision,
    counted_once as counted_once,
    waiting as waiting,
)
from .lines import with_lines as with_lines
from .matcher import Matcher as Matcher
from .notes import (
    BreakNotes as BreakNotes,
    Item as Item,
    ItemNames as ItemNames,
    Note as Note,
    with_notes as with_notes,
)
from .sides import key_sql as key_sql
from .upstream import upstream_of as upstream_of
