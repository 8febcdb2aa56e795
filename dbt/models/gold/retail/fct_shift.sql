-- Grain: one row per shift, on the day it opened, even if it was counted after midnight.

with shifts as (

    select * from {{ ref('shift') }}
    where {{ weir_may_be_touched('opened_at') }}

),

shops as (

    select * from {{ ref('dim_shop') }}

),

cashiers as (

    select * from {{ ref('dim_cashier') }}

)

select
    shifts.shop_id,
    shifts.shift_id,
    {{ weir_business_day('shifts.opened_at') }} as business_day,
    coalesce(shops.shop_key, 'unknown') as shop_key,
    coalesce(cashiers.cashier_key, 'unknown') as cashier_key,
    shifts.opened_at,
    shifts.closed_at,
    shifts.closed_at is not null as is_closed,
    shifts.currency,
    shifts.opening_float,
    shifts.counted_close,
    shifts._delivery,
    shifts._source_file,
    shifts._source_row
from shifts
left join shops
    on shops.shop_id = shifts.shop_id
    and shifts.opened_at >= shops.valid_from and shifts.opened_at < shops.valid_to
left join cashiers
    on cashiers.shop_id = shifts.shop_id and cashiers.cashier_id = shifts.cashier_id
    and shifts.opened_at >= cashiers.valid_from and shifts.opened_at < cashiers.valid_to
