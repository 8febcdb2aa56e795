{#- Maps each of `places` to the place of the later copy, version or correction that is current now. -#}
{%- for name, entity in entities.items() %}
{%- set identity = (entity.key or entity.read_columns) | map('quote') | list %}
select former._place as was, current_row._place as is_now
from (
    select
        *,
        {{ place }} as _place,
        row_number() over (partition by {{ identity | join(', ') }}, _delivery, _source_file order by _source_row) as _nth
    from {{ ('set_aside.' ~ name) | relation }}
    where {{ among_deliveries }}
) as former
inner join (select *, {{ place }} as _place from {{ ('silver.' ~ name) | relation }}) as current_row
    on {% for column in identity %}{{ 'and ' if not loop.first }}(former.{{ column }} is not distinct from current_row.{{ column }}) {% endfor %}
    {%- if entity.files_overlap %}
    and current_row._occurrence = coalesce(former._occurrence, former._nth)
    {%- endif %}
where former._place in ({{ places | map('literal') | join(', ') }})
{{ 'union all' if not loop.last }}
{%- endfor %}
