from .apply import apply_upgrade as apply_upgrade, stops_in as stops_in
from .merge import conflicts_in as conflicts_in
from .plan import Change as Change, Upgrade as Upgrade, plan_upgrade as plan_upgrade
