-- Each entity's first row comes before any entity's second.
with of_entity as (

    select *, row_number() over (partition by reason, entity order by _delivery, _source_file, _source_row) as in_entity
    from silver.quarantine

),

of_reason as (

    select *, row_number() over (partition by reason order by in_entity, entity) as nth
    from of_entity
    where in_entity <= {{ limit }}

)

select entity, reason, column_name, detail, raw_record, _delivery, _source_file, _source_row
from of_reason
where nth <= {{ limit }}
order by reason, entity, in_entity
