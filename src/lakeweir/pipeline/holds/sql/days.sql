{%- set booked = 'cast(' ~ (time | quote if time else 'null') ~ ' as timestamp)' -%}
{% include 'typed_rows.sql' %}

select
    _content as content,
    _disposition as disposition,
    cast({{ booked }} as date) as day,
    min({{ booked }}) as first_time,
    max({{ booked }}) as last_time,
    {%- for label in labels | map('quote') %}
    case
        when count({{ label }}) = count(*) and min({{ label }}) = max({{ label }})
            then {{ ['min(' ~ label ~ ')'] | hash }}
    end as label_{{ loop.index0 }},
    {%- endfor %}
    count(*) as records,
    min(_source_row) as first_row
from typed_rows
group by 1, 2, 3
