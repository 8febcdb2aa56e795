-- Grain: one row per payout from a gateway, on the day it was sent.

select
    gateway,
    payout_id,
    paid_on as business_day,
    value_on,
    batch,
    bank_reference,
    currency,
    reserve,
    adjustment,
    paid,
    _delivery,
    _source_file,
    _source_row
from {{ ref('payout') }}
where {{ weir_is_touched('paid_on') }}
