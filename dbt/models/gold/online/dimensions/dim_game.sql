-- Grain: one row per game and stretch of time in which it did not change, and one unknown member.

select
    concat_ws('/', provider, game_id, cast(_valid_from as string)) as game_key,
    provider,
    game_id,
    title,
    category,
    theoretical_return,
    _valid_from as valid_from,
    coalesce(_valid_to, cast('9999-12-31' as timestamp)) as valid_to
from {{ ref('game_history') }}

union all

select 'unknown', null, null, 'unknown', 'unknown', null, null, null
