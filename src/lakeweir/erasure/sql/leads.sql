{#- The deliveries that have marked or expired rows, and the tokens in those rows that lead to others. -#}
{%- from 'conditions.sql' import flags, wanted with context -%}
select _delivery, {{ flags() }}{% for column in leading %}, {{ token[column] }} as {{ column | quote }}{% endfor %}, count(*) as _rows
from {{ ('staging.' ~ entity) | relation }}
where {{ wanted() }}
group by {{ range(1, 3 + groups | length + leading | length) | join(', ') }}
