select _delivery, _source_file, _source_row, _malformed
from {{ ('bronze.' ~ entity) | relation }}
where _malformed is not null and ({{ only }})
