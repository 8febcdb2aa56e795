select _delivery, _source_file, count(*) as records, min(_source_row) as first_row
from {{ ('set_aside.' ~ entity) | relation }}
where _disposition = 'quarantined'
group by 1, 2
order by 2 desc
