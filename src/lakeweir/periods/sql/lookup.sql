left join (
    select
        {%- for theirs in key.values() %}
        {{ theirs }} as {{ alias }}_{{ loop.index }},
        {%- endfor %}
        {%- for name, value in wanted.items() %}
        {{ value }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ table | relation }} {{ join }}
    where {{ where or 'true' }}
) as {{ alias }} on {% for ours in key %}{{ ours | quote }} is not distinct from {{ alias }}_{{ loop.index }}{{ ' and ' if not loop.last }}{% endfor %}
