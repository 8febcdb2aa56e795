-- Grain: one row per shop and stretch of time in which it did not change, and one unknown shop.

select
    concat_ws('/', shop_id, cast(_valid_from as string)) as shop_key,
    shop_id,
    name,
    country,
    region,
    _valid_from as valid_from,
    coalesce(_valid_to, timestamp '9999-12-31 00:00:00') as valid_to
from {{ ref('shop_history') }}

union all

select 'unknown', null, 'unknown', 'unknown', 'unknown', null, null
