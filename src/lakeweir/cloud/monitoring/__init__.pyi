from .alerts import TO_THE_LOG as TO_THE_LOG, log_trouble as log_trouble, send_alerts as send_alerts
from .health import read_environment_health as read_environment_health
from .news import Found as Found, follows_from_a_gate as follows_from_a_gate, tell as tell
from .overdue import refresh_overdue as refresh_overdue
from .raised import RAISED as RAISED, channel_problems as channel_problems
