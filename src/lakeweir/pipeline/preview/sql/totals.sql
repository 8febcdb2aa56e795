select
    {% if currency.column %}upper({{ currency.column | quote }}){% else %}{{ currency.code | literal }}{% endif %} as currency,
    sum({{ column | quote }}) as sum
from {{ ('silver.' ~ entity) | relation }}
where {{ column | quote }} is not null
group by 1
order by 1
