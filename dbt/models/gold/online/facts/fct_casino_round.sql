-- Grain: one row per casino round, in its latest state. Dimensions are as they were when it was placed.

with rounds as (

    select * from {{ ref('casino_round') }}
    where {{ weir_may_be_touched('placed_at') }}

),

operators as (

    select * from {{ ref('dim_operator') }}

),

players as (

    select * from {{ ref('dim_player') }}

),

games as (

    select * from {{ ref('dim_game') }}

)

select
    rounds.operator_id,
    rounds.provider,
    rounds.round_id,
    {{ operator_day('rounds.placed_at') }} as placed_day,
    {{ operator_day('rounds.settled_at') }} as settled_day,
    coalesce(operators.operator_key, 'unknown') as operator_key,
    coalesce(players.player_key, 'unknown') as player_key,
    coalesce(games.game_key, 'unknown') as game_key,
    rounds.player_id,
    rounds.game_id,
    rounds.status,
    rounds.placed_at,
    rounds.settled_at,
    coalesce(operators.duty_rate, 0) as duty_rate,
    rounds.currency,
    rounds.cash_stake,
    rounds.bonus_stake,
    rounds.cash_win,
    rounds.bonus_win,
    rounds.jackpot_contribution,
    rounds._delivery,
    rounds._source_file,
    rounds._source_row
from rounds
left join operators
    on rounds.operator_id = operators.operator_id
    and rounds.placed_at >= operators.valid_from and rounds.placed_at < operators.valid_to
left join players
    on rounds.operator_id = players.operator_id and rounds.player_id = players.player_id
    and rounds.placed_at >= players.valid_from and rounds.placed_at < players.valid_to
left join games
    on rounds.provider = games.provider and rounds.game_id = games.game_id
    and rounds.placed_at >= games.valid_from and rounds.placed_at < games.valid_to
