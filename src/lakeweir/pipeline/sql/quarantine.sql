{%- for entity in entities %}
select
    '{{ entity }}' as entity,
    _fault.reason as reason,
    _fault.column_name as column_name,
    _fault.detail as detail,
    _raw_record as raw_record,
    _delivery,
    _source_file,
    _source_row,
    _run_id,
    _ingested_at
from {{ ('set_aside.' ~ entity) | relation }}
where _disposition = 'quarantined'
{{ 'union all' if not loop.last }}
{%- else %}
select
    {%- for column in ['entity', 'reason', 'column_name', 'detail', 'raw_record', '_delivery', '_source_file'] %}
    cast(null as string) as {{ column }},
    {%- endfor %}
    cast(null as bigint) as _source_row,
    cast(null as string) as _run_id,
    cast(null as timestamp) as _ingested_at
limit 0
{%- endfor %}
