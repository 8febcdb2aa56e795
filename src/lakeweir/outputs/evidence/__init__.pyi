from .folder import (
    SUMS as SUMS,
    is_pack as is_pack,
    require_exportable as require_exportable,
    require_writable as require_writable,
)
from .pack import Pack as Pack
