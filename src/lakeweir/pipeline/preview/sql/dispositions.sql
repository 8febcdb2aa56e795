{%- for schema in built %}
select {{ "'current'" if schema == 'silver' else '_disposition' }} as disposition, count(*) as records
from {{ (schema ~ '.' ~ entity) | relation }}
group by all
{{ 'union all' if not loop.last }}
{%- endfor %}
order by disposition
