-- Grain: one row per closing balance, with how far it moved from the one before. A pocket opens empty.

select
    operator_id,
    player_id,
    pocket,
    balance_on,
    currency,
    closing_balance - coalesce(lag(closing_balance) over pocket_in_time, 0) as amount,
    _delivery,
    _source_file,
    _source_row
from {{ ref('fct_wallet_balance') }}
window pocket_in_time as (partition by operator_id, player_id, pocket, currency order by balance_on)
