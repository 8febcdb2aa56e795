from .folder import SUMS as SUMS, is_pack as is_pack, require_exportable as require_exportable
from .pack import Pack as Pack
