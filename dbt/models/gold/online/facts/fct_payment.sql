-- Grain: one row per payment, declined ones included. Money from a player is positive.

with payments as (

    select * from {{ ref('payment') }}
    where {{ weir_may_be_touched('paid_at') }}

),

operators as (

    select * from {{ ref('dim_operator') }}

),

players as (

    select * from {{ ref('dim_player') }}

)

select
    payments.operator_id,
    payments.payment_id,
    {{ operator_day('payments.paid_at') }} as business_day,
    coalesce(operators.operator_key, 'unknown') as operator_key,
    coalesce(players.player_key, 'unknown') as player_key,
    payments.player_id,
    payments.kind,
    payments.status,
    payments.paid_at,
    payments.gateway,
    payments.gateway_reference,
    payments.currency,
    case when payments.kind = 'deposit' then payments.amount else -payments.amount end as signed_amount,
    payments._delivery,
    payments._source_file,
    payments._source_row
from payments
left join operators
    on payments.operator_id = operators.operator_id
    and payments.paid_at >= operators.valid_from and payments.paid_at < operators.valid_to
left join players
    on payments.operator_id = players.operator_id and payments.player_id = players.player_id
    and payments.paid_at >= players.valid_from and payments.paid_at < players.valid_to
