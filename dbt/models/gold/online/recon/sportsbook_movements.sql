-- Grain: one row per posting that a bet should have caused: its stake, and its win or returned stake.
-- A free bet takes nothing from the wallet.

with bets as (

    select * from {{ ref('fct_sports_bet') }}

),

movements as (

    select *, 'stake' as kind, placed_day as business_day, -stake as amount
    from bets

    union all

    select *, 'win', settled_day, payout
    from bets

    union all

    select *, 'void', settled_day, stake
    from bets
    where status = 'void'

)

select
    operator_id,
    bet_id,
    kind,
    business_day,
    currency,
    amount,
    _delivery,
    _source_file,
    _source_row
from movements
where amount <> 0
