select
    _delivery,
    {{ money.values() | first }} as currency,
    _fault.reason as reason,
    {%- for column in money %}
    {{ column | quote }} is null as is_empty_{{ loop.index0 }},
    {%- endfor %}
    _raw_record as raw_record
from {{ ('set_aside.' ~ entity) | relation }}
where _disposition = 'quarantined' and ({{ money | map('quote') | join(' is null or ') }} is null)
order by _delivery, _source_file, _source_row
limit {{ most }}
