-- Grain: one row per terminal and stretch of time in which it did not change, and one unknown.

select
    concat_ws('/', shop_id, cast(terminal_id as string), cast(_valid_from as string)) as terminal_key,
    shop_id,
    terminal_id,
    kind,
    _valid_from as valid_from,
    coalesce(_valid_to, timestamp '9999-12-31 00:00:00') as valid_to
from {{ ref('terminal_history') }}

union all

select 'unknown', null, null, 'unknown', null, null
