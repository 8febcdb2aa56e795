-- Grain: one row per line of a bank statement, on the day it was booked.

select
    account,
    statement,
    line,
    booked_on as business_day,
    value_on,
    narrative,
    currency,
    amount,
    _delivery,
    _source_file,
    _source_row
from {{ ref('bank_line') }}
where {{ weir_is_touched('booked_on') }}
