-- Grain: one row per posting to a player's cash or bonus pocket.

with postings as (

    select * from {{ ref('wallet_txn') }}
    where {{ weir_may_be_touched('posted_at') }}

),

operators as (

    select * from {{ ref('dim_operator') }}

),

players as (

    select * from {{ ref('dim_player') }}

)

select
    postings.operator_id,
    postings.txn_id,
    {{ operator_day('postings.posted_at') }} as business_day,
    coalesce(operators.operator_key, 'unknown') as operator_key,
    coalesce(players.player_key, 'unknown') as player_key,
    postings.player_id,
    postings.pocket,
    postings.posted_at,
    postings.booked_on,
    postings.product,
    postings.provider,
    postings.reference,
    postings.kind,
    postings.currency,
    postings.amount,
    postings._delivery,
    postings._source_file,
    postings._source_row
from postings
left join operators
    on postings.operator_id = operators.operator_id
    and postings.posted_at >= operators.valid_from and postings.posted_at < operators.valid_to
left join players
    on postings.operator_id = players.operator_id and postings.player_id = players.player_id
    and postings.posted_at >= players.valid_from and postings.posted_at < players.valid_to
