select
    {{ currency }} as _currency,
    count(*) as _rows
    {%- for column in amounts %},
    sum({{ column | quote }}) as {{ column | quote }}
    {%- endfor %}
from {{ table | relation }}
group by 1
