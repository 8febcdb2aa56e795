from .folder import SUMS as SUMS, require_exportable as require_exportable
from .pack import Pack as Pack
