{#- The rows and money that count under either answer to `files_overlap`, and those that count only under false. -#}
{%- set line = columns | map('quote') | join(', ') -%}
{% include 'typed_rows.sql' %},

numbered as (

    select *, row_number() over (partition by {{ line }}, _content order by _source_row) as _occurrence
    from typed_rows
    where _disposition is null

),

ranked as (

    select *, row_number() over (partition by {{ line }}, _occurrence order by _content) > 1 as _is_copy
    from numbered

)

select
    _is_copy,
    {%- for column in currencies | map('quote') %}
    {{ column }},
    {%- endfor %}
    {%- for column in amounts | map('quote') %}
    sum({{ column }}) as {{ column }},
    {%- endfor %}
    count(*) as _records
from ranked
group by _is_copy{% for column in currencies | map('quote') %}, {{ column }}{% endfor %}
