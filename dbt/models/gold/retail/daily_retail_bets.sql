-- Grain: one row per day, shop and currency.
-- Handle counts on the day a bet was placed, and GGR on the day it was settled.

with bets as (

    select * from {{ ref('fct_retail_bet') }}

),

placed as (

    select
        business_day,
        shop_id,
        currency,
        count(*) as bets_placed,
        sum(case when status <> 'void' then stake end) as handle
    from bets
    where {{ weir_is_touched('business_day') }}
    group by business_day, shop_id, currency

),

settled as (

    select
        settled_day as business_day,
        shop_id,
        currency,
        count(*) as bets_settled,
        sum(stake) as settled_stake,
        sum(coalesce(winnings, 0)) as winnings
    from bets
    where status in ('won', 'lost') and {{ weir_is_touched('settled_day') }}
    group by settled_day, shop_id, currency

)

select
    business_day,
    shop_id,
    currency,
    coalesce(bets_placed, 0) as bets_placed,
    coalesce(handle, 0) as handle,
    coalesce(bets_settled, 0) as bets_settled,
    coalesce(settled_stake, 0) as settled_stake,
    coalesce(winnings, 0) as winnings,
    coalesce(settled_stake - winnings, 0) as ggr
from placed
full join settled using (business_day, shop_id, currency)
