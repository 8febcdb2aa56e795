from . import exports as exports
from .backlog import Backlog as Backlog, read_loaded as read_loaded
from .job import Job as Job
from .launcher import Launcher as Launcher
from .launches import (
    RECEIPT as RECEIPT,
    Order as Order,
    Receipt as Receipt,
    Task as Task,
    read_launches as read_launches,
    read_order as read_order,
    read_receipt as read_receipt,
)
from .replay import (
    Comparison as Comparison,
    Replay as Replay,
    comparison_path as comparison_path,
    read_comparison as read_comparison,
)
