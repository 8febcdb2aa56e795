from .destinations import (
    Exposure as Exposure,
    exposure_of as exposure_of,
    read_backups as read_backups,
)
from .erasures import erasures_in as erasures_in, tell_of_erasures as tell_of_erasures
from .inventory import (
    Inventory as Inventory,
    find_inventory as find_inventory,
    read_inventory as read_inventory,
)
from .restoring import bring_back as bring_back
from .taking import Backup as Backup, Taken as Taken
