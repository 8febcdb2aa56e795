alter table {{ table | relation }}
{%- if properties is mapping %} set tblproperties (
    {%- for key, value in properties.items() %}{{ key | literal }} = {{ value | literal }}{{ ', ' if not loop.last }}{% endfor -%}
)
{%- else %} unset tblproperties if exists ({{ properties | map('literal') | join(', ') }})
{%- endif %}
