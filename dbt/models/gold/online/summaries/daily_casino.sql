-- Grain: one row per business day, operator and currency.
-- Handle counts on the day placed and GGR on the day settled. Hold is ggr / settled_stakes.
-- NGR is GGR less bonus cost (bonus stakes less bonus wins), jackpot contributions, and duty
-- (the operator's rate on cash GGR, rounded once a day, and negative on a losing day).

with rounds as (

    select * from {{ ref('fct_casino_round') }}

),

placed as (

    select
        placed_day as business_day,
        operator_id,
        currency,
        count(*) as rounds_placed,
        sum(case when status <> 'void' then cash_stake + bonus_stake else 0 end) as handle
    from rounds
    where {{ weir_is_touched('placed_day') }}
    group by placed_day, operator_id, currency

),

settled as (

    select
        settled_day as business_day,
        operator_id,
        currency,
        count(*) as rounds_settled,
        sum(cash_stake + bonus_stake) as settled_stakes,
        sum(cash_win + bonus_win) as winnings,
        sum(bonus_stake - bonus_win) as bonus_cost,
        sum(jackpot_contribution) as jackpot_contributions,
        cast(round(sum((cash_stake - cash_win) * duty_rate), 2) as decimal(18, 2)) as duty
    from rounds
    where status = 'settled' and {{ weir_is_touched('settled_day') }}
    group by settled_day, operator_id, currency

),

days as (

    select
        business_day,
        operator_id,
        currency,
        coalesce(rounds_placed, 0) as rounds_placed,
        coalesce(handle, 0) as handle,
        coalesce(rounds_settled, 0) as rounds_settled,
        coalesce(settled_stakes, 0) as settled_stakes,
        coalesce(winnings, 0) as winnings,
        coalesce(settled_stakes - winnings, 0) as ggr,
        coalesce(bonus_cost, 0) as bonus_cost,
        coalesce(jackpot_contributions, 0) as jackpot_contributions,
        coalesce(duty, 0) as duty
    from placed
    full join settled using (business_day, operator_id, currency)

)

select *, ggr - bonus_cost - jackpot_contributions - duty as ngr
from days
