{#- Rows from Python: in a file, or written out as text. -#}
select
    {%- for field in schema %}
    cast({{ field.name | quote }} as {{ field.type | type_name }}) as {{ field.name | quote }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- if file %}
from {{ file }}
{%- else %}
from (
    values
    {%- for row in rows or [[none] * schema | length] %}
    ({{ row | map('text_or_null') | join(', ') }}){{ ',' if not loop.last }}
    {%- endfor %}
) as given ({{ schema.names | map('quote') | join(', ') }})
{{ 'limit 0' if not rows }}
{%- endif %}
