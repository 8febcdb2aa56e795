from .eraser import Eraser as Eraser, delete_dropped as delete_dropped, next_expiry as next_expiry
from .purging import Purging as Purging
from .records import (
    ERASURES as ERASURES,
    Erasure as Erasure,
    Lifted as Lifted,
    Purge as Purge,
    Screened as Screened,
    TokenKey as TokenKey,
)
from .request import Request as Request, Survey as Survey, survey as survey
