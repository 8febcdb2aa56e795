{%- set columns = key | map('quote') | join(', ') -%}
{%- set set_aside = ('set_aside.' ~ entity) | relation -%}

select {{ entity | literal }} as entity, _delivery, _source_file, _source_row
from {{ set_aside }} as theirs
semi join (
    select {{ columns }} from {{ set_aside }}
    where _delivery = {{ delivery | literal }} and (_fault.reason = 'CONFLICTING_DUPLICATE' or _disposition = 'excluded')
) as ours using ({{ columns }})
where _delivery <> {{ delivery | literal }} and (_fault.reason = 'CONFLICTING_DUPLICATE' or _disposition = 'excluded')
order by 2, 3, 4
