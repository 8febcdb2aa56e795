-- Grain: one row per player and stretch of time in which they did not change, and one unknown member.
-- Names and addresses stay in Silver.

select
    concat_ws('/', operator_id, player_id, cast(_valid_from as string)) as player_key,
    operator_id,
    player_id,
    country,
    tier,
    _valid_from as valid_from,
    coalesce(_valid_to, cast('9999-12-31' as timestamp)) as valid_to
from {{ ref('player_history') }}

union all

select 'unknown', null, null, 'unknown', 'unknown', null, null
