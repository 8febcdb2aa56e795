{#- Marked and expired rows as Bronze has them, with the typed values that join, and their faults. -#}
{%- from 'conditions.sql' import flags, wanted with context -%}
select *
from (select * from {{ ('bronze.' ~ entity) | relation }} where {{ only }}) as bronze
inner join (
    select
        _delivery, _source_file, _source_row, _fault.reason as _reason, _fault.column_name as _at_fault,
        {%- for column in typed %}
        cast({{ column | quote }} as string) as {{ ('_typed_' ~ column) | quote }},
        {%- endfor %}
        {{ flags() }}
    from {{ ('staging.' ~ entity) | relation }}
    where {{ wanted() }}
) as typed using (_delivery, _source_file, _source_row)
