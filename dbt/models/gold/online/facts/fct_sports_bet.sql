-- Grain: one row per sports bet, in its latest state. Dimensions are as they were when it was placed.

with bets as (

    select * from {{ ref('sports_bet') }}
    where {{ weir_may_be_touched('placed_at') }}

),

operators as (

    select * from {{ ref('dim_operator') }}

),

players as (

    select * from {{ ref('dim_player') }}

)

select
    bets.operator_id,
    bets.bet_id,
    {{ operator_day('bets.placed_at') }} as placed_day,
    {{ operator_day('bets.settled_at') }} as settled_day,
    coalesce(operators.operator_key, 'unknown') as operator_key,
    coalesce(players.player_key, 'unknown') as player_key,
    bets.player_id,
    bets.status,
    bets.placed_at,
    bets.settled_at,
    coalesce(operators.duty_rate, 0) as duty_rate,
    bets.currency,
    bets.stake,
    bets.free_bet_stake,
    bets.payout,
    bets._delivery,
    bets._source_file,
    bets._source_row
from bets
left join operators
    on bets.operator_id = operators.operator_id
    and bets.placed_at >= operators.valid_from and bets.placed_at < operators.valid_to
left join players
    on bets.operator_id = players.operator_id and bets.player_id = players.player_id
    and bets.placed_at >= players.valid_from and bets.placed_at < players.valid_to
