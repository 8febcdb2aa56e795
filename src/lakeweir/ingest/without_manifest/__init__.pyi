from .mover import Mover as Mover
from .selection import never_loading as never_loading, to_be_taken as to_be_taken
