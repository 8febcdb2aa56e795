-- Grain: one row per day, shop and currency. Amounts keep their sign, so what went out is negative.

with cash_movements as (

    select * from {{ ref('fct_cash_movement') }}
    where {{ weir_is_touched('business_day') }}

),

float_movements as (

    select * from {{ ref('fct_float_movement') }}
    where {{ weir_is_touched('business_day') }}

),

movements as (

    select business_day, shop_id, currency, kind, amount, true as is_trade from cash_movements
    union all
    select business_day, shop_id, currency, kind, amount, false as is_trade from float_movements

)

select
    business_day,
    shop_id,
    currency,
    count(case when is_trade then 1 end) as cash_movements,
    sum(case when kind = 'sale' then amount else 0 end) as sales,
    sum(case when kind = 'payout' then amount else 0 end) as payouts,
    sum(case when kind = 'refund' then amount else 0 end) as refunds,
    sum(case when is_trade then amount else 0 end) as net_takings,
    count(case when not is_trade then 1 end) as float_movements,
    sum(case when kind = 'top_up' then amount else 0 end) as top_ups,
    sum(case when kind = 'safe_drop' then amount else 0 end) as safe_drops,
    sum(case when kind = 'banking' then amount else 0 end) as bankings
from movements
group by business_day, shop_id, currency
