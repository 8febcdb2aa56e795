{#- Every delivered row of an `origin`, typed, with its `_disposition`. -#}
{%- for schema in ('silver', 'set_aside') %}
select
    {% for column in origin.columns %}{{ column | quote }}, {% endfor %}{{ '_as_of, ' if origin.version == '_as_of' }}
    {{ 'cast(null as string)' if loop.first else '_fault.reason' }} as _reason,
    _delivery, _source_file, _source_row, {{ "'current'" if loop.first else '_disposition' }} as _disposition
from {{ (schema ~ '.' ~ origin.entity) | relation }}
{{ 'union all' if loop.first }}
{%- endfor %}
