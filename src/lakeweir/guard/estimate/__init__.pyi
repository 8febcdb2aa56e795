from .bill import BILL as BILL, Bill as Bill
from .hourly_cost import DBUS_PER_HOUR as DBUS_PER_HOUR, tariff_of as tariff_of
from .metered import Metered as Metered, read_metered as read_metered, save_metered as save_metered
from .prices import (
    PRICE_OF as PRICE_OF,
    PRICES as PRICES,
    Prices as Prices,
    rates_of as rates_of,
    sources_of as sources_of,
)
from .usage import UNCORRECTED as UNCORRECTED, USAGE as USAGE, Usage as Usage
