-- Grain: one row per operator and stretch of time in which it did not change, and one unknown member.

select
    concat_ws('/', operator_id, cast(_valid_from as string)) as operator_key,
    operator_id,
    name,
    currency,
    time_zone,
    cutoff_hours,
    duty_rate,
    _valid_from as valid_from,
    coalesce(_valid_to, cast('9999-12-31' as timestamp)) as valid_to
from {{ ref('operator_history') }}

union all

select 'unknown', null, 'unknown', null, null, null, null, null, null
