-- Past the limit, it is the most common faults that lose rows.
select entity, reason, column_name, detail, raw_record, _delivery, _source_file, _source_row
from (
    select *, row_number() over (partition by reason, entity order by _delivery, _source_file, _source_row) as nth
    from silver.quarantine
) as numbered
order by nth, reason, entity
limit {{ limit }}
