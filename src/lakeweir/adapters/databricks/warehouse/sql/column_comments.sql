{#- Only for a table. This form cannot say null, so an empty comment stands for none. -#}
alter table {{ table | relation }} alter column
{%- for column, comment in comments.items() %}
    {{ column | quote }} comment {{ (comment or '') | literal }}{{ ',' if not loop.last }}
{%- endfor %}
