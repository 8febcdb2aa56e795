{% include 'compared.sql' %}
{%- set differences = {
    'missing': 'actual_records < expected_records',
    'extra': 'actual_records > expected_records',
    'mixed': 'mixes_currencies',
} %}

select
    currency
    {%- for name, condition in differences.items() %},
    count(case when {{ condition }} then 1 end) as {{ name }},
    min(case when {{ condition }} then {{ group_text }} end) as {{ name }}_example
    {%- endfor %}
    {%- for measure in measures %},
    sum(expected_{{ measure }}) as expected_{{ measure }},
    sum(actual_{{ measure }}) as actual_{{ measure }},
    count(case when expected_{{ measure }} <> actual_{{ measure }} then 1 end) as {{ measure }},
    min(case when expected_{{ measure }} <> actual_{{ measure }} then {{ group_text }} end) as {{ measure }}_example
    {%- endfor %}
from compared
group by currency
