from . import events as events
from .events import record_poison as record_poison
from .handler import Handler as Handler
from .pulls import pull_what_is_due as pull_what_is_due
