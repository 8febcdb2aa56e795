-- Grain: one row per cashier and stretch of time in which nothing changed, and one unknown.
-- Names are personal data, and stay in Silver.

select
    concat_ws('/', shop_id, cast(cashier_id as string), cast(_valid_from as string)) as cashier_key,
    shop_id,
    cashier_id,
    role,
    _valid_from as valid_from,
    coalesce(_valid_to, timestamp '9999-12-31 00:00:00') as valid_to
from {{ ref('cashier_history') }}

union all

select 'unknown', null, null, 'unknown', null, null
