{#- A statement tags one column at most. For a view's column too, it says `alter table`. -#}
alter {{ 'view' if is_view and column is none else 'table' }} {{ table | relation }}
{%- if column is not none %} alter column {{ column | quote }}{% endif %}
{%- if tags is mapping %} set tags (
    {%- for key, value in tags.items() %}{{ key | literal }} = {{ value | literal }}{{ ', ' if not loop.last }}{% endfor -%}
)
{%- else %} unset tags ({{ tags | map('literal') | join(', ') }})
{%- endif %}
