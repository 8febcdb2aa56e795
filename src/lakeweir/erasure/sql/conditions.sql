{#- `groups` holds, for each set of columns, the tokens that mark a row. `token` gives a column's token. -#}
{%- macro is_marked(group) -%}
    concat_ws(' ', {% for column in group.columns %}{{ token[column] }}{{ ', ' if not loop.last }}{% endfor %}) in ({{ group.tokens | map('literal') | join(', ') }})
{%- endmacro -%}

{%- macro flags() -%}
    {%- for group in groups %}
    {{ is_marked(group) }} as _marked_{{ loop.index0 }},
    {%- endfor %}
    coalesce({{ expired }}, false) as _is_expired
{%- endmacro -%}

{%- macro wanted() -%}
    ({{ only }}) and ({% for group in groups %}{{ is_marked(group) }} or {% endfor %}{{ expired }})
{%- endmacro -%}
