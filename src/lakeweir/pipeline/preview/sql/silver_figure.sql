{%- if column %}
select {{ currency }} as currency, sum({{ column | quote }}) as figure from {{ table | relation }} group by 1
{%- else %}
select count(*) as figure from {{ table | relation }}
{%- endif %}
