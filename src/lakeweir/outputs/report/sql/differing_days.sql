{% include 'compared.sql' %}

select distinct group_{{ position }} as business_day
from compared
where mixes_currencies
    {%- for measure in compared %}
    or expected_{{ measure }} <> actual_{{ measure }}
    {%- endfor %}
