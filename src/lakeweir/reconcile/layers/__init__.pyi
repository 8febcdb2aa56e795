from .agreement import agreements as agreements
from .bronze_to_silver import undeclared as undeclared
from .expected import back_to_the_original as back_to_the_original, schedule_of as schedule_of
from .exports import (
    LATEST_EXPORT as LATEST_EXPORT,
    TOTALS_FILE as TOTALS_FILE,
    Export as Export,
    check_export as check_export,
    is_about_export as is_about_export,
    sha256_of as sha256_of,
)
from .landing import (
    check_open_deliveries as check_open_deliveries,
    is_about_open_delivery as is_about_open_delivery,
)
from .measures import currency_sql as currency_sql
from .quarantined import is_about_quarantine as is_about_quarantine
