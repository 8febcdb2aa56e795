select
    {{ day | quote }} as business_day,
    {{ currency }} as currency
    {%- for column in measures %},
    sum({{ column | quote }}) as measure_{{ loop.index0 }}
    {%- endfor %}
from {{ table | relation }}
where {{ day | quote }} is not null
group by 1, 2
order by 1
