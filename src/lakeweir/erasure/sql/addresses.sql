{#- The tokens of the email addresses in marked rows. A placeholder, such as "none", is nobody's. -#}
{%- from 'conditions.sql' import wanted with context -%}
select distinct
    {%- for column in leading %}
    case when {{ column | quote }} like '%@%.%' then {{ token[column] }} end as {{ column | quote }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ ('staging.' ~ entity) | relation }}
where {{ wanted() }}
