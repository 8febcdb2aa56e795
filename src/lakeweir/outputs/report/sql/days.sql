{%- for name, (table, column) in dated.items() %}
select distinct {{ name | literal }} as model, {{ column | quote }} as business_day
from {{ table | relation }}
where {{ column | quote }} is not null
{{ 'union all' if not loop.last }}
{%- endfor %}
