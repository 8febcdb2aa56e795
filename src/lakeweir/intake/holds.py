"""A hold: a reason not to count a delivery, until a person or a change to the rules settles it."""

from lakeweir.intake.causes import Cause
from lakeweir.records import Value


class Hold(Value):
    cause: Cause
    detail: str
    """The evidence, as a sentence without its full stop. It names the file and row."""
    remedy: str
    """The rule to write or the thing to do, as whole sentences. It never quotes a row."""
    file: str | None = None
    row: int | None = None
    against: str | None = None
    """The other delivery, where this one contradicts a neighbour."""
