"""Record a person's consent, given by `weir run --confirm CODE`, to a change that loses data.

A code stands for one loss, so a flag that is left in a script confirms nothing else.
"""

from lakeweir.core.decisions import Decision
from lakeweir.core.ports import Store
from lakeweir.core.records import digest


class Confirmation(Decision):
    folder = "confirmations"

    codes: tuple[str, ...]
    confirmed: tuple[str, ...] = ()
    """Descriptions of the losses that were confirmed."""

    @property
    def id(self) -> str:
        return digest(self.codes, self.decided_at)

    @property
    def subject(self) -> str:
        more = f", and {len(self.confirmed) - 1:,} more" if self.confirmed[1:] else ""
        return "".join(self.confirmed[:1]) + more

    @property
    def details(self) -> list[tuple[str, str]]:
        return [("confirmed", loss) for loss in self.confirmed]


def code_for(*loss: object) -> str:
    return digest(*loss)[:8]


def command_for(code: str) -> str:
    return f"`weir run --confirm {code} --reason TEXT`"


def confirm(lake: Store, given: Confirmation | None, code: str, *loss: str) -> bool:
    """Tell whether this loss is confirmed, and record it if so."""
    if given is None or code not in given.codes:
        return False
    given.changed(codes=(code,), confirmed=loss).record(lake)
    return True
