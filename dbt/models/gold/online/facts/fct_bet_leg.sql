-- Grain: one row per leg of a bet, on the day of its event. The stake is on the bet alone.

select
    operator_id,
    bet_id,
    leg,
    event_on,
    event_id,
    market,
    odds,
    _delivery,
    _source_file,
    _source_row
from {{ ref('bet_leg') }}
where {{ weir_is_touched('event_on') }}
