from .apply import apply_upgrade as apply_upgrade
from .apply import stops_in as stops_in
from .merge import conflicts_in as conflicts_in
from .plan import Change as Change
from .plan import Upgrade as Upgrade
from .plan import plan_upgrade as plan_upgrade
