"""A request to close a period, and its answer. In Azure, both travel through the lake."""

from typing import Literal

from lakeweir.core.decisions import Signature
from lakeweir.core.records import Value
from lakeweir.periods import Close


class Closing(Value):
    period: str
    signature: Signature
    with_open_items: bool = False
    dry_run: bool = False


class Closed(Value):
    outcome: Literal["closed", "unchanged", "refused", "tried"]
    close: Close
    """What was recorded, or would have been. If nothing has changed, the latest version."""
    without_period: tuple[str, ...] = ()
    """The models that have amounts, and no date to give them figures."""
    settled_since: tuple[tuple[str, str | None], ...] = ()
    """Each check and currency that was over its limit at the cut-off, and is settled now."""
