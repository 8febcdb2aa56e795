from .applying import apply_catalog as apply_catalog
from .assembly import Tables as Tables, assemble as assemble
from .described import (
    Column as Column,
    Described as Described,
    Table as Table,
    Term as Term,
    named as named,
    search as search,
)
from .faults import drift as drift, gaps as gaps, require_sound as require_sound
from .inheritance import Inheritance as Inheritance, own as own
from .shapes import Lineage as Lineage, Shape as Shape
from .state import Applied as Applied, read_state as read_state, update_state as update_state
