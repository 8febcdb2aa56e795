from .mover import Mover as Mover
from .selection import never_loading as never_loading
from .selection import to_be_taken as to_be_taken
