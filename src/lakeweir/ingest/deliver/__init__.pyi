from .each import EachFile as EachFile, Sent as Sent
from .files import (
    DeliveryRequest as DeliveryRequest,
    deliver as deliver,
    take_strays as take_strays,
)
