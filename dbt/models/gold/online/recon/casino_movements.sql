-- Grain: one row per posting that a round should have caused: its stake, and its win or returned stake.

with rounds as (

    select * from {{ ref('fct_casino_round') }}

),

movements as (

    select *, 'stake' as kind, placed_day as business_day, -(cash_stake + bonus_stake) as amount
    from rounds

    union all

    select *, 'win', settled_day, cash_win + bonus_win
    from rounds

    union all

    select *, 'void', settled_day, cash_stake + bonus_stake
    from rounds
    where status = 'void'

)

select
    operator_id,
    provider,
    round_id,
    kind,
    business_day,
    currency,
    amount,
    _delivery,
    _source_file,
    _source_row
from movements
where amount <> 0
