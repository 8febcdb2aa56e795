select
    _is_stale as is_stale,
    {{ money.values() | first | default('cast(null as string)') }} as currency,
    count(*) as records,
    {% for column in money %}coalesce(cast(sum(abs({{ column | quote }})) as decimal(34, 6)), 0) + {% endfor %}0 as gross
from {{ ('silver.' ~ entity) | relation }}
group by 1, 2
