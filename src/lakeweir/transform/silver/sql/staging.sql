-- One row per Bronze row of {{ name }}, typed, and checked on its own values.
-- `_disposition` is null while a row is valid.
with bound as (

    select
{% for column in read %}
        {{ column.bound(headers) }} as {{ column.step('text') }},
{% endfor %}
        _malformed, {{ LINEAGE | names }}
    from {{ bronze }}

)
{%- for step in steps %},

{{ step }} as (

    select
        *,
{% for value, alias in steps[step] %}
        {{ value | hang(8) }} as {{ alias }}{{ ',' if not loop.last }}
{% endfor %}
    from {{ loop.previtem if not loop.first else 'bound' }}

)
{%- endfor %}


select
{% for column in entity.columns %}
    {{ column | name }},
{% endfor %}
{% if entity.files_overlap %}
    md5({{ entity.columns | content | hang }}) as _content_hash,
{% endif %}
{% if entity.version %}
    _has_unreadable,
{% endif %}
    _is_delete,
    case when _is_excluded then 'excluded' when _first_fault is not null then 'quarantined' end as _disposition,
    case when not _is_excluded then _first_fault end as _fault,
    {{ LINEAGE | names }}
from checked
