-- Grain: one row per business day, operator and currency.
-- Handle counts on the day placed and GGR on the day settled. Hold is ggr / settled_stakes.
-- NGR is GGR less bonus cost (free-bet stakes) and duty (the operator's rate on cash GGR,
-- rounded once a day, and negative on a losing day).

with bets as (

    select * from {{ ref('fct_sports_bet') }}

),

placed as (

    select
        placed_day as business_day,
        operator_id,
        currency,
        count(*) as bets_placed,
        sum(case when status <> 'void' then stake + free_bet_stake else 0 end) as handle
    from bets
    where {{ weir_is_touched('placed_day') }}
    group by placed_day, operator_id, currency

),

settled as (

    select
        settled_day as business_day,
        operator_id,
        currency,
        count(*) as bets_settled,
        sum(stake + free_bet_stake) as settled_stakes,
        sum(payout) as winnings,
        sum(free_bet_stake) as bonus_cost,
        cast(round(sum((stake - payout) * duty_rate), 2) as decimal(18, 2)) as duty
    from bets
    where status in ('won', 'lost', 'cashed_out') and {{ weir_is_touched('settled_day') }}
    group by settled_day, operator_id, currency

),

days as (

    select
        business_day,
        operator_id,
        currency,
        coalesce(bets_placed, 0) as bets_placed,
        coalesce(handle, 0) as handle,
        coalesce(bets_settled, 0) as bets_settled,
        coalesce(settled_stakes, 0) as settled_stakes,
        coalesce(winnings, 0) as winnings,
        coalesce(settled_stakes - winnings, 0) as ggr,
        coalesce(bonus_cost, 0) as bonus_cost,
        coalesce(duty, 0) as duty
    from placed
    full join settled using (business_day, operator_id, currency)

)

select *, ggr - bonus_cost - duty as ngr
from days
