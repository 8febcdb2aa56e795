{#- Every delivered row of an `origin`, typed, with its `_disposition`. -#}
{%- for schema in ('silver', 'set_aside') %}
select
    {% for column in origin.columns %}{{ column | quote }}, {% endfor %}{{ '_as_of, ' if origin.version == '_as_of' }}
    {%- if origin.is_snapshot %}{{ 'cast(null as timestamp)' if loop.first else '_until' }} as _until, {% endif %}
    _delivery, _source_file, _source_row, {{ "'current'" if loop.first else '_disposition' }} as _disposition
from {{ (schema ~ '.' ~ origin.entity) | relation }}
{{ 'union all' if loop.first }}
{%- endfor %}
