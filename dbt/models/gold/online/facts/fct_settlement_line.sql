-- Grain: one row per line of a gateway's batch, on the day it was settled.

select
    gateway,
    batch,
    line,
    settled_on as business_day,
    gateway_reference,
    currency,
    gross,
    fee,
    net,
    _delivery,
    _source_file,
    _source_row
from {{ ref('settlement_line') }}
where {{ weir_is_touched('settled_on') }}
