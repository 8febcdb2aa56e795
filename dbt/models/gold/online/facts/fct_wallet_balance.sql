-- Grain: one row per pocket and day on which it moved. Balances do not add across days.

select
    operator_id,
    player_id,
    pocket,
    balance_on,
    currency,
    closing_balance,
    _delivery,
    _source_file,
    _source_row
from {{ ref('wallet_balance') }}
where {{ weir_is_touched('balance_on') }}
