{#- `comment on table` serves views too. -#}
comment on {% if column is none %}table {{ table | relation }}{% else %}column {{ table | relation }}.{{ column | quote }}{% endif %} is {{ comment | text_or_null }}
