select table_schema, table_name, column_name, full_data_type
from information_schema.columns
where table_schema <> 'information_schema'
order by table_schema, table_name, ordinal_position
