{#- Beside each valid row, the sender's own text of the columns that need no mask. -#}
with valid as (
{% include 'sample_valid.sql' %}

)

select
    {%- for header in headers %}
    bronze.{{ header | quote }} as _text_{{ loop.index0 }},
    {%- endfor %}
    valid.*
from valid
inner join {{ ('bronze.' ~ entity) | relation }} as bronze on bronze._source_row = valid._source_row
where bronze._delivery = {{ delivery | literal }} and bronze._source_file = {{ file | literal }}
order by valid._source_row
