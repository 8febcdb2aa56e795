from .close import close_period as close_period
from .order import Closed as Closed, Closing as Closing
