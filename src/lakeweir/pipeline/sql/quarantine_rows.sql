select entity, _delivery, _source_file, _source_row, reason, column_name, detail, raw_record
from silver.quarantine
where true
{%- for column in filters %}
    and {{ column | quote }} = ?
{%- endfor %}
order by entity, _delivery, _source_file, _source_row
{%- if limit %}
limit {{ limit }}
{%- endif %}
