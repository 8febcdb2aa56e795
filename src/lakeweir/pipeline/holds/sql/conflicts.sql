{%- set columns = key | map('quote') | join(', ') -%}
{%- set set_aside = ('set_aside.' ~ entity) | relation -%}

with conflicting as (

    select {{ columns }}, _delivery, _source_file, _source_row, _ingested_at
    from {{ set_aside }} as set_aside
    semi join (
        select {{ columns }} from {{ set_aside }} where _fault.reason = 'CONFLICTING_DUPLICATE'
    ) as doubted using ({{ columns }})
    where _fault.reason = 'CONFLICTING_DUPLICATE' or _disposition = 'excluded'

)

select _delivery, _source_file, earlier, count(*) as keys, min(_source_row) as first_row
from (
    select *, first_value(_delivery) over (partition by {{ columns }} order by _ingested_at, _delivery) as earlier
    from conflicting
) as paired
where _delivery <> earlier
group by 1, 2, 3
order by 1, 2, 3
