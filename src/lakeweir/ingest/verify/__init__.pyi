from .admit import own_holds as own_holds
from .drift import likely_renames as likely_renames
from .reread import (
    read_afresh as read_afresh,
    refresh_readings as refresh_readings,
    remove_replaced as remove_replaced,
)
from .rewriting import purged as purged, rewrite as rewrite
