from .each import EachFile as EachFile
from .each import Sent as Sent
from .files import DeliveryRequest as DeliveryRequest
from .files import deliver as deliver
from .files import take_strays as take_strays
